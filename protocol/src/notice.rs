//! `NoticeKind`: what a notification is about.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr};

/// What a notification is about. A client picks its sound, colour and effect by this.
///
/// Each kind converts to and from a string, which is the name of its sound. A server's database stores queued notices
/// under those strings, so changing one affects stored data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumIter, EnumString, IntoStaticStr)]
pub enum NoticeKind {
    /// Shown without a sound.
    #[strum(serialize = "")]
    Silent,
    /// General news.
    #[strum(serialize = "notice")]
    Info,
    /// What the player asked for was done.
    #[strum(serialize = "menu_confirm")]
    Confirmation,
    /// What the player asked for was refused, or has failed.
    #[strum(serialize = "menu_deny")]
    Refusal,
    /// An item has arrived from another player.
    #[strum(serialize = "gift")]
    Gift,
    /// A bounty has been paid.
    #[strum(serialize = "bounty")]
    Bounty,
    /// A player has joined the party or the arena lobby.
    #[strum(serialize = "queue")]
    Joined,
    /// The hero picked up an ordinary item.
    #[strum(serialize = "pickup")]
    Pickup,
    /// The hero picked up a rare or better item, or freed an animal.
    #[strum(serialize = "pickup_rare")]
    RarePickup,
    /// The hero gained an Aether Core, the currency that opens the strongest portal.
    #[strum(serialize = "core")]
    Core,
    /// The hero picked up the objective's treasure.
    #[strum(serialize = "treasure")]
    Treasure,
    /// The hero picked up a vault's key.
    #[strum(serialize = "vault_key")]
    VaultKey,
    /// The hero opened a vault.
    #[strum(serialize = "gate")]
    VaultOpened,
    /// The hero sold an item during a run.
    #[strum(serialize = "compactor")]
    Sale,
    /// The hero used a shrine.
    #[strum(serialize = "shrine")]
    Shrine,
    /// The hero took the stairs.
    #[strum(serialize = "stairs")]
    Stairs,
    /// The hero gained a level.
    #[strum(serialize = "level_up")]
    LevelUp,
    /// A teammate placed a ping.
    #[strum(serialize = "ping")]
    Ping,
    /// A teammate has been downed, or has died.
    #[strum(serialize = "downed")]
    Downed,
    /// A hero has been revived.
    #[strum(serialize = "revive")]
    Revived,
    /// The exits have opened.
    #[strum(serialize = "exit_open")]
    ExitsOpen,
    /// Time is running out.
    #[strum(serialize = "alarm")]
    Alarm,
    /// A boss has woken or entered a new phase, or a Tower battle has lasted so long that enemy damage starts to rise.
    #[strum(serialize = "boss_roar")]
    BossRoar,
    /// Burst damage has interrupted a Tower boss's self-heal.
    #[strum(serialize = "shatter")]
    Shatter,
    /// A boss's mechanic has killed a player.
    #[strum(serialize = "smite")]
    Smite,
    /// An arena match in a dungeon has started.
    #[strum(serialize = "whistle")]
    MatchStart,
    /// An arena match in a dungeon has ended, or its truce (the opening period without PvP damage) has.
    #[strum(serialize = "bell")]
    Bell,
    /// The players have won a co-operative arena match.
    #[strum(serialize = "podium")]
    Victory,
    /// The dungeon has collapsed, which ends a match whose time limit is hidden.
    #[strum(serialize = "boss_die")]
    Collapse,
    /// The collapse has reached its first stage: patrols.
    #[strum(serialize = "stage_patrol")]
    PatrolStage,
    /// The collapse has reached its second stage: the hunter.
    #[strum(serialize = "stage_hunter")]
    HunterStage,
    /// The collapse has reached its third stage: the first cave-ins.
    #[strum(serialize = "stage_cave_in")]
    CaveInStage,
    /// The collapse has reached its last stage.
    #[strum(serialize = "stage_final")]
    FinalStage,
    /// An exit has closed for good.
    #[strum(serialize = "exit_close")]
    ExitClosed,
    /// A wave of enemies is arriving.
    #[strum(serialize = "wave")]
    Wave,
    /// The hero has found a hidden room.
    #[strum(serialize = "secret")]
    Secret,
    /// The hero has chosen a boon.
    #[strum(serialize = "boon")]
    Boon,
    /// The hero has been cursed.
    #[strum(serialize = "curse")]
    Curse,
    /// A quest has advanced, or has been finished.
    #[strum(serialize = "quest")]
    Quest,
    /// The hero has picked up a seal.
    #[strum(serialize = "seal")]
    Seal,
    /// Rewards have been collected.
    #[strum(serialize = "trophy")]
    Trophy,
    /// A blockchain that the server follows has a new block.
    #[strum(serialize = "block_bell")]
    Block,
}

impl NoticeKind {
    /// Returns the name of the sound that goes with this kind. It is empty for `Silent`.
    pub fn sound(self) -> &'static str {
        self.into()
    }
}
