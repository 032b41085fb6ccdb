//! The Tower's chat commands, such as `.tower status`.

use game::content::Content;
use game::core::rng::Seed;
use protocol::{Channel, CharacterId, ChatLine, Prize, ServerMessage, TowerCard, TowerOrder};

use crate::state::ServerState;
use crate::store::{Tx, tower};

/// The speaker name on replies. No character can have this name.
const SPEAKER: &str = "[Tower]";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ChatCommand {
    Overview,
    Help,
    Status,
    Stats,
    /// Opens the crate with this id.
    Open(String),
}

impl ChatCommand {
    /// Parses a command. Returns `None` for ordinary chat.
    pub fn parse(text: &str, content: &Content) -> Option<Self> {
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

    /// Executes the command, and returns the chat lines to send to its sender only.
    pub async fn execute(self, server: &ServerState, me: CharacterId, channel: Channel) -> Vec<ServerMessage> {
        let opens_crate = matches!(self, Self::Open(_));
        let (seed, cooldowns) = (Seed(server.entropy.bytes()), server.settings.wipe_cooldowns());
        let answer = move |tx: &Tx| {
            if let Self::Open(kind) = &self {
                tower::handle_order(tx, me, &TowerOrder::Open(kind.clone()), seed, cooldowns)?;
            }
            Ok(self.reply_lines(&tower::profile::load(tx, me)?).unwrap_or_else(|reason| vec![reason.into()]))
        };
        let rate_check = server.social.lock().check_chat_rate(me);
        let answer = match rate_check {
            Ok(()) => server.store.call(answer).await.map_err(|error| error.to_string()),
            Err(reason) => Err(reason),
        };
        if answer.is_ok() && opens_crate {
            server.social.lock().mark_profile_dirty(me);
        }
        let line = |text| ServerMessage::Chat(ChatLine { channel, speaker: SPEAKER.into(), text });
        answer.unwrap_or_else(|error| vec![error]).into_iter().map(line).collect()
    }

    /// Returns the reply's text. `card` is the sender's Tower card, read after any crate has been opened.
    fn reply_lines(&self, card: &TowerCard) -> Result<Vec<String>, &'static str> {
        let (record, crates) = (&card.record, card.crates.iter().map(|kind| kind.owned).sum::<u32>());
        Ok(match self {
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
                let climb = &card.landing.as_ref().ok_or("You are not in a Tower run.")?.run;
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
        })
    }
}
