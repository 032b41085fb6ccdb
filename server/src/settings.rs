//! What a server's owner can choose.

use game::content::Ruleset;
use protocol::Escort;

use crate::store::tower::Waits;

/// Which seats bots may fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Bots {
    All,
    Rivals,
    Allies,
    None,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// What Find servers lists this server as
    #[arg(long, env = "BLACKTHORN_NAME", default_value_t = Self::default().name)]
    pub name: String,

    /// The most dungeons, Tower battles and arena matches at once; further players wait in their queue
    #[arg(long, value_name = "N", env = "BLACKTHORN_MAX_RUNS", default_value_t = Self::default().max_runs,
        value_parser = clap::value_parser!(u16).range(1..))]
    pub max_runs: u16,

    /// Whether bots fill PvPvE as rivals, and can be taken into PvE as allies
    #[arg(long, env = "BLACKTHORN_BOTS", default_value = "all")]
    pub bots: Bots,

    /// How long a player must wait to climb again after a wipe in the Tower
    #[arg(long, value_name = "SECONDS", env = "BLACKTHORN_WIPE_WAIT", default_value_t = Self::default().wipe_wait)]
    pub wipe_wait: u32,

    /// The same after a boss, once its retry is spent or declined
    #[arg(long, value_name = "SECONDS", env = "BLACKTHORN_BOSS_WAIT", default_value_t = Self::default().boss_wait)]
    pub boss_wait: u32,

    /// The most that replays may take; the oldest are deleted first
    #[arg(long, value_name = "MB", env = "BLACKTHORN_REPLAY_MB", default_value_t = Self::default().replay_mb)]
    pub replay_mb: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Blackthorn server".into(),
            max_runs: 500,
            bots: Bots::All,
            wipe_wait: 180,
            boss_wait: 180,
            replay_mb: 256,
        }
    }
}

impl Settings {
    pub(crate) fn waits(&self) -> Waits {
        Waits { wipe: self.wipe_wait, boss: self.boss_wait }
    }

    /// Whether bots fill the empty seats of such a run.
    pub(crate) fn has_bots(&self, ruleset: &Ruleset, escort: Escort) -> bool {
        match self.bots {
            Bots::All | Bots::Rivals if ruleset.rivals => true,
            Bots::All | Bots::Allies => !ruleset.rivals && escort == Escort::Bots,
            Bots::Rivals | Bots::None => false,
        }
    }
}
