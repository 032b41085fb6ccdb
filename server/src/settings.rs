//! The server's settings and limits. The field names are also the flags and the configuration keys.

use game::content::Ruleset;
use protocol::FillMode;

/// Which seats bots may fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum BotPolicy {
    All,
    Rivals,
    Allies,
    None,
}

impl BotPolicy {
    /// Returns whether bots fill the empty seats of a run with this ruleset and fill mode.
    pub(crate) fn fills_seats(self, ruleset: &Ruleset, fill_mode: FillMode) -> bool {
        if ruleset.rivals {
            matches!(self, Self::All | Self::Rivals)
        } else {
            matches!(self, Self::All | Self::Allies) && fill_mode == FillMode::Bots
        }
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// The server's name in the Find servers list
    #[arg(long, env = "BLACKTHORN_NAME", default_value_t = Self::default().name)]
    pub name: String,

    /// The maximum number of dungeons, Tower battles and arena matches at once. At the limit, portal queues wait, and
    /// new battles and arena matches are refused
    #[arg(long, value_name = "N", env = "BLACKTHORN_MAX_RUNS", default_value_t = Self::default().max_runs,
        value_parser = clap::value_parser!(u16).range(1..))]
    pub max_runs: u16,

    /// Which bots are allowed: rivals fill PvPvE runs, and allies can be taken into PvE. Any value but `none` also
    /// allows bots in the arena
    #[arg(long, env = "BLACKTHORN_BOTS", default_value = "all")]
    pub bots: BotPolicy,

    /// The cooldown before a player can climb again after a wipe in the Tower
    #[arg(long, value_name = "SECONDS", env = "BLACKTHORN_WIPE_WAIT", default_value_t = Self::default().wipe_wait)]
    pub wipe_wait: u32,

    /// The cooldown after losing to a Tower boss, once its retry is used or declined
    #[arg(long, value_name = "SECONDS", env = "BLACKTHORN_BOSS_WAIT", default_value_t = Self::default().boss_wait)]
    pub boss_wait: u32,

    /// The maximum disk space for replays; the oldest are deleted first
    #[arg(long, value_name = "MB", env = "BLACKTHORN_REPLAY_MB", default_value_t = Self::default().replay_mb)]
    pub replay_mb: u32,

    #[command(flatten)]
    pub limits: Limits,
}

/// Connection and rate limits. Each default is above what real players need. An IPv6 /64 counts as one address.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The maximum number of connections at once
    #[arg(long, value_name = "N", env = "BLACKTHORN_MAX_CONNECTIONS", value_parser = count_parser(1),
        default_value_t = Self::default().max_connections)]
    pub max_connections: u32,

    /// The maximum number of connections at once from one address
    #[arg(long, value_name = "N", env = "BLACKTHORN_ADDRESS_CONNECTIONS", value_parser = count_parser(1),
        default_value_t = Self::default().address_connections)]
    pub address_connections: u32,

    /// The maximum number of new connections per minute from one address
    #[arg(long, value_name = "N", env = "BLACKTHORN_ADDRESS_CONNECTS_A_MINUTE", value_parser = count_parser(1),
        default_value_t = Self::default().address_connects_a_minute)]
    pub address_connects_a_minute: u32,

    /// The maximum number of new accounts per hour from one address
    #[arg(long, value_name = "N", env = "BLACKTHORN_ADDRESS_ACCOUNTS_AN_HOUR", value_parser = count_parser(1),
        default_value_t = Self::default().address_accounts_an_hour)]
    pub address_accounts_an_hour: u32,

    /// The maximum number of passwords tried or set per minute from one address
    #[arg(long, value_name = "N", env = "BLACKTHORN_ADDRESS_PASSWORDS_A_MINUTE", value_parser = count_parser(1),
        default_value_t = Self::default().address_passwords_a_minute)]
    pub address_passwords_a_minute: u32,

    /// The maximum number of portal runs and arena matches started per hour from one address
    #[arg(long, value_name = "N", env = "BLACKTHORN_ADDRESS_RUNS_AN_HOUR", value_parser = count_parser(1),
        default_value_t = Self::default().address_runs_an_hour)]
    pub address_runs_an_hour: u32,

    /// The maximum number of messages per second on one connection. A client sends 31 in play, and a menu action
    /// counts as 10
    #[arg(long, value_name = "N", env = "BLACKTHORN_MESSAGES_A_SECOND", value_parser = count_parser(100),
        default_value_t = Self::default().messages_a_second)]
    pub messages_a_second: u32,

    /// Whether loopback addresses are exempt from the per-address limits, as `load` needs. Behind a proxy on this
    /// machine, that exempts every player
    #[arg(long, value_name = "BOOL", env = "BLACKTHORN_SPARE_LOOPBACK", action = clap::ArgAction::Set,
        default_value_t = Self::default().spare_loopback)]
    pub spare_loopback: bool,
}

fn count_parser(min: i64) -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(min..=1_000_000)
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_connections: 2000,
            address_connections: 32,
            address_connects_a_minute: 120,
            address_accounts_an_hour: 32,
            address_passwords_a_minute: 10,
            address_runs_an_hour: 1200,
            messages_a_second: 200,
            spare_loopback: true,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Blackthorn server".into(),
            max_runs: 500,
            bots: BotPolicy::All,
            wipe_wait: 180,
            boss_wait: 180,
            replay_mb: 256,
            limits: Limits::default(),
        }
    }
}
