//! Tower ranks and leaderboards.

use game::modes::tower::rank;
use protocol::{CharacterId, Leaderboard, LeaderboardRecord, LeaderboardRow, TowerRecord};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::climbs::{self, ClimbId};
use crate::store::db::columns::scalar;
use crate::store::db::tx::Tx;
use crate::store::error::Result;

const LEADERBOARD_ROWS: i64 = 30;

/// A character's highest floor, as the summary file stores it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(in crate::store) struct FloorRecord {
    highest_floor: u8,
}

impl FloorRecord {
    pub fn load(db: &Connection, character: CharacterId) -> rusqlite::Result<Self> {
        let mut query = db.prepare_cached("SELECT highest FROM characters WHERE id = ?")?;
        Ok(Self { highest_floor: query.query_row([character.0], scalar)? })
    }

    /// Describes this record for the player's loss report, if it is higher than the one in `recovered`.
    pub fn lost_since(&self, recovered: &Self) -> Option<String> {
        (self.highest_floor > recovered.highest_floor)
            .then(|| format!("the Tower record of floor {}", self.highest_floor))
    }
}

pub(super) fn of_character(tx: &Tx, character: CharacterId) -> Result<TowerRecord> {
    tx.row("SELECT highest, cycles, boss_wipes FROM characters WHERE id = ?", [character.0], |row| {
        let highest_floor = row.get("highest")?;
        let cycles = row.get("cycles")?;
        Ok(TowerRecord {
            highest_floor,
            cycles,
            boss_wipes: row.get("boss_wipes")?,
            rank: rank(highest_floor, cycles).into(),
            badge: badge(highest_floor, cycles),
        })
    })
}

pub fn leaderboard(tx: &Tx) -> Result<Leaderboard> {
    let sql = "SELECT climbs.id AS id FROM climbs JOIN characters ON characters.id = leader_id
               WHERE floor BETWEEN 2 AND 99 AND deleted_at IS NULL ORDER BY floor DESC, climbs.id LIMIT ?";
    let climb_row = |id| {
        let climb = climbs::get(tx, id)?;
        let names = climb.members.into_iter().map(|member| member.name).collect();
        Ok(LeaderboardRow { names, floor: climb.progress.floor.number(), record: None })
    };
    let active = tx
        .rows(sql, [LEADERBOARD_ROWS], |row| row.get("id").map(ClimbId))?
        .into_iter()
        .map(climb_row)
        .collect::<Result<_>>()?;
    let sql = "SELECT name, highest, cycles FROM characters WHERE highest > 0 AND deleted_at IS NULL
               ORDER BY cycles DESC, highest DESC, id LIMIT ?";
    let all_time = tx.rows(sql, [LEADERBOARD_ROWS], |row| {
        let floor = row.get("highest")?;
        let cycles = row.get("cycles")?;
        let record = Some(LeaderboardRecord { cycles, badge: badge(floor, cycles) });
        Ok(LeaderboardRow { names: vec![row.get("name")?], floor, record })
    })?;
    Ok(Leaderboard { active, all_time })
}

fn badge(highest: u8, cycles: u32) -> String {
    format!("rank.{}", rank(highest, cycles).to_lowercase())
}
