//! The Tower's chat commands, such as `.tower status`.

use std::sync::Arc;

use game::content::Content;
use game::core::rng::Seed;
use protocol::{Channel, CharacterId, ChatLine, Prize, ServerMessage, TowerCard, TowerOrder};

use super::Tower;
use crate::refusal::RequestError;
use crate::runtime::state::ServerState;
use crate::store::Tx;
use crate::store::tower::{self, WipeCooldowns};

/// The speaker name on replies. No character can have this name.
const SPEAKER: &str = "[Tower]";

impl Tower {
    /// If a chat line is a command, returns a future that executes it and yields the replies to its sender. Commands
    /// work on the Tower's channel, and on any channel inside the Tower.
    pub fn chat_command(
        &self,
        server: &Arc<ServerState>,
        me: CharacterId,
        channel: Channel,
        text: &str,
    ) -> Option<impl Future<Output = Vec<ServerMessage>> + Send + use<>> {
        if channel != Channel::Tower && self.climb_of(me).is_none() {
            return None;
        }
        let command = ChatCommand::parse(text, &server.content)?;
        let server = server.clone();
        let cooldowns = self.cooldowns;
        Some(async move {
            let lines = command.execute(&server, me, cooldowns).await.unwrap_or_else(|error| vec![error.to_string()]);
            let message = |text| ServerMessage::Chat(ChatLine { channel, speaker: SPEAKER.into(), text });
            lines.into_iter().map(message).collect()
        })
    }
}

enum ChatCommand {
    Overview,
    Help,
    Status,
    Stats,
    /// Opens the crate with this id.
    Open(String),
}

impl ChatCommand {
    /// Parses a command. Returns `None` for ordinary chat.
    fn parse(text: &str, content: &Content) -> Option<Self> {
        let text = text.trim().strip_prefix('.')?.to_lowercase();
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["tower"] => Some(Self::Overview),
            ["tower", "status"] => Some(Self::Status),
            ["tower", "stats"] => Some(Self::Stats),
            ["tower", ..] => Some(Self::Help),
            [kind, "crate"] => content.tower.find_crate(kind).map(|kind| Self::Open(kind.id.clone())),
            _ => None,
        }
    }

    /// Executes the command, and returns the lines of its reply.
    async fn execute(
        self,
        server: &ServerState,
        me: CharacterId,
        cooldowns: WipeCooldowns,
    ) -> Result<Vec<String>, RequestError> {
        let opens_crate = matches!(self, Self::Open(_));
        let seed = Seed(server.entropy.bytes());
        server.chat_limiter.acquire_token(me)?;
        let job = move |tx: &Tx| {
            if let Self::Open(kind) = &self {
                tower::handle_order(tx, me, &TowerOrder::OpenCrate(kind.clone()), seed, cooldowns)?;
            }
            Ok(self.reply_lines(&tower::profile::load(tx, me)?))
        };
        let lines = server.store.call(job).await?;
        if opens_crate {
            server.social.lock().presence.mark_profiles_dirty(&[me]);
        }
        Ok(lines)
    }

    /// Returns the reply's text. `card` is the sender's Tower card, read after any crate has been opened.
    fn reply_lines(&self, card: &TowerCard) -> Vec<String> {
        let record = &card.record;
        let crates: u32 = card.crates.iter().map(|kind| kind.owned).sum();
        match self {
            Self::Overview => vec![
                "100 floors, a boss on every tenth, and up to three of you.".into(),
                format!("You have {} tokens and {crates} crates. Try .tower help", card.tokens),
            ],
            Self::Help => {
                let kinds: Vec<&str> = card.crates.iter().map(|kind| kind.id.as_str()).collect();
                vec![
                    ".tower status is your run, and .tower stats your record.".into(),
                    format!(".{} crate opens one. The kinds are:", kinds.first().unwrap_or(&"KIND")),
                    kinds.join(" "),
                ]
            }
            Self::Status => {
                let Some(landing) = &card.landing else { return vec!["You are not in a Tower run.".into()] };
                let climb = &landing.climb;
                let names: Vec<&str> = climb.members.iter().map(|member| member.name.as_str()).collect();
                vec![
                    format!("Run {}: floor {}, {} tokens so far.", climb.code, climb.floor, climb.tokens),
                    format!("Squad: {}", names.join(", ")),
                ]
            }
            Self::Stats => vec![
                format!("Rank {}. Highest floor {}. Cycles {}.", record.rank, record.highest_floor, record.cycles),
                format!("Boss wipes {}. Tokens {}.", record.boss_wipes, card.tokens),
            ],
            Self::Open(_) => {
                let line = |Prize { name, rarity, .. }: &Prize| format!("Inside: {name} ({})!", rarity.name());
                card.prizes.first().map(line).into_iter().collect()
            }
        }
    }
}
