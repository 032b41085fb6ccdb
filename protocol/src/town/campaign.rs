//! A character's story and town: quests, what the keepers say, upgrades and vows.

use serde::{Deserialize, Serialize};

use crate::gauge::Gauge;
use crate::progression::currency::CurrencyAmount;
use crate::progression::item::Rarity;
use crate::world::entity::ThingId;
use crate::world::geometry::Tile;
use crate::world::terrain::Glow;

/// The part of a [`crate::Profile`] that the story decides. [`crate::Journal`] has what is only looked up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CampaignCard {
    /// The quests that have come up and are not finished. The tracked one is first.
    pub quests: Vec<QuestCard>,
    /// What each keeper would say now. A keeper with no line that fits is left out.
    pub lines: Vec<KeeperLine>,
    /// How the town looks to this character.
    pub scenery: TownScenery,
    /// Every town upgrade, cheapest first.
    pub upgrades: Vec<UpgradeCard>,
    /// The vows that the character can take. It is empty until they open.
    pub vows: Vec<VowCard>,
    /// Today's daily run. `None` until it opens.
    pub daily: Option<DailyCard>,
    /// The rewards of levels and trophies that wait for [`crate::Request::CollectRewards`].
    pub unclaimed: Vec<RewardCard>,
    /// The story's first scene, until the character has finished a run.
    pub prologue: Option<Scene>,
}

/// How far an unfinished quest has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum QuestStage {
    /// Its keeper will offer it at a higher level.
    NeedsLevel,
    /// Its keeper offers it, for [`crate::Request::AcceptQuest`].
    Offered,
    /// Its goal has not been met.
    Active,
    /// Its goal has been met, and it waits for [`crate::Request::FinishQuest`].
    Done,
}

/// An unfinished quest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestCard {
    /// The quest's id, for requests.
    pub id: String,
    /// The quest's display name.
    pub name: String,
    /// Whether the quest is part of the story's main chain.
    pub is_main: bool,
    /// How far the quest has got.
    pub stage: QuestStage,
    /// The keeper's thing in town.
    pub keeper: ThingId,
    /// The art name of the keeper.
    pub keeper_art: String,
    /// What to do next, in a few words.
    pub next_step: String,
    /// Where and how to do it, in a sentence. It may be empty.
    pub directions: String,
    /// The amount done, out of the amount required.
    pub progress: Gauge<u32>,
    /// The [`crate::PlaceCard::id`] of the only place where the goal can be met, if there is one.
    pub place: Option<String>,
    /// The ids of the portals in which the goal can be met. It is empty unless the goal is in a dungeon and active.
    pub portals: Vec<String>,
    /// The keeper's pages: the thanks for a quest that is `Done`, and otherwise the offer.
    pub pages: Vec<String>,
    /// The scene that follows the thanks, for a quest that is `Done`.
    pub scene: Option<Scene>,
    /// What finishing the quest gives.
    pub rewards: Vec<RewardCard>,
}

/// One thing that a quest, a level or a trophy gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RewardCard {
    /// An amount of Crux, Aether or Cores.
    Currency(CurrencyAmount),
    /// One random item of this rarity.
    Item(Rarity),
}

impl std::fmt::Display for RewardCard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Currency(CurrencyAmount { currency, amount }) => {
                let is_plural = *currency == crate::Currency::Core && *amount != 1;
                write!(formatter, "{amount} {}{}", currency.name(), if is_plural { "s" } else { "" })
            }
            Self::Item(rarity) => write!(formatter, "{} item", rarity.name()),
        }
    }
}

/// An illustrated part of the story.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    /// The scene's title.
    pub name: String,
    /// The music that replaces the town's, if any.
    pub music: Option<String>,
    /// The pages, in order.
    pub pages: Vec<ScenePage>,
    /// The entries that roll after the last page.
    pub credits: Vec<ScenePage>,
}

/// A picture and its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScenePage {
    /// The art name of the picture. It may be empty.
    pub art: String,
    /// The text.
    pub text: String,
}

/// The line that a keeper would say now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeeperLine {
    /// The line's id, for [`crate::ClientMessage::MarkLineHeard`].
    pub id: String,
    /// The keeper's thing in town.
    pub keeper: ThingId,
    /// The text.
    pub text: String,
    /// Whether the character has never heard the line.
    pub is_fresh: bool,
    /// Whether the line is about the character's last run.
    pub is_reaction: bool,
}

/// What one character's story has changed in the town's looks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TownScenery {
    /// The props to draw over the town's map.
    pub props: Vec<SceneryProp>,
    /// The ambient light that replaces the zone's, as RGB.
    pub ambient: Option<[u8; 3]>,
}

/// A prop that only one player sees. It blocks nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SceneryProp {
    /// The prop's art name.
    pub art: String,
    /// The tile that the prop stands on.
    pub tile: Tile,
    /// Whether the prop is drawn under actors.
    pub is_flat: bool,
    /// The light that the prop emits.
    pub glow: Option<Glow>,
}

/// Something that a character can build in town.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UpgradeCard {
    /// The upgrade's id, for [`crate::Request::Build`].
    pub id: String,
    /// The upgrade's display name.
    pub name: String,
    /// A line about the upgrade.
    pub text: String,
    /// A description of its effect.
    pub effect: String,
    /// The art name of its icon.
    pub icon: String,
    /// The art name of its prop.
    pub art: String,
    /// The price, in Crux.
    pub price: u32,
    /// The name of an upgrade that must be built first, and is not.
    pub needs: Option<String>,
    /// Whether the character has built it.
    pub is_built: bool,
}

/// A modifier that players may add to a run, for more pay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VowCard {
    /// The vow's id, for [`crate::RunChoice::vows`].
    pub id: String,
    /// The vow's display name.
    pub name: String,
    /// A description of its effect.
    pub text: String,
    /// The percentage that it adds to Crux and Aether.
    pub pay_percent: u16,
}

/// The day's run, which has the same dungeon and the same hero for everyone on the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DailyCard {
    /// The biome's display name.
    pub place: String,
    /// The art name of the biome's picture.
    pub art: String,
    /// The display name of the lent hero's class.
    pub class: String,
    /// The art names of the lent hero and of its weapon.
    pub hero_art: [String; 2],
    /// The lent hero's level.
    pub level: u8,
    /// The names of the day's vows.
    pub vows: Vec<String>,
    /// What the day's first extraction gives. `None` once the character has had it.
    pub reward: Option<RewardCard>,
}
