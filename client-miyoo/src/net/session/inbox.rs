//! `Inbox`: the chat, notifications and events that have arrived for the screens to show.

use std::collections::VecDeque;

use protocol::{Channel, ChatLine, GameEvent, NoticeKind};

const MAX_CHAT_LINES: usize = 40;
/// The room reserved for events, so that a busy frame does not allocate.
const EVENTS_PER_FRAME: usize = 96;

/// A chat line, notice or invitation to show to the player.
pub enum Notification {
    Chat(ChatLine),
    Notice {
        text: String,
        kind: NoticeKind,
    },
    PartyInvitation {
        host: String,
    },
    /// An invitation to a group that belongs to a game mode, such as a Tower squad. `text` is shown after the host's
    /// name.
    ModeInvitation {
        host: String,
        text: &'static str,
    },
}

pub struct Inbox {
    /// The recent chat lines, oldest first.
    pub chat: VecDeque<ChatLine>,
    /// The notifications that have not been shown yet.
    pub notifications: Vec<Notification>,
    /// The events of a [`Phase::Match`](super::Phase::Match) that its view has not taken yet.
    pub match_events: Vec<GameEvent>,
}

impl Default for Inbox {
    fn default() -> Self {
        Self { chat: VecDeque::new(), notifications: Vec::new(), match_events: Vec::with_capacity(EVENTS_PER_FRAME) }
    }
}

impl Inbox {
    pub(super) fn push_chat(&mut self, line: ChatLine) {
        if self.chat.len() == MAX_CHAT_LINES {
            // The World channel can be busy, so it cannot push the server's own lines out of more than half the log.
            let is_world = |line: &ChatLine| line.channel == Channel::World;
            let is_crowded = self.chat.iter().filter(|line| is_world(line)).count() >= MAX_CHAT_LINES / 2;
            self.chat.remove(self.chat.iter().position(is_world).filter(|_| is_crowded).unwrap_or(0));
        }
        self.chat.push_back(line.clone());
        self.notifications.push(Notification::Chat(line));
    }
}
