//! Tower ranks and leaderboards.

use game::modes::tower::rank;
use protocol::{CharacterId, Leaderboard, LeaderboardRow, TowerRecord};

use super::runs;
use crate::store::ClimbId;
use crate::store::db::tx::{Result, Tx};

const LEADERBOARD_ROWS: i64 = 30;

pub fn of_character(tx: &Tx, character: CharacterId) -> Result<TowerRecord> {
    tx.row("SELECT highest, cycles, boss_wipes FROM characters WHERE id = ?", [character.0], |row| {
        let (highest_floor, cycles) = (row.get(0)?, row.get(1)?);
        let (rank, badge) = (rank(highest_floor, cycles).into(), badge(highest_floor, cycles));
        Ok(TowerRecord { highest_floor, cycles, boss_wipes: row.get(2)?, rank, badge })
    })
}

pub fn leaderboard(tx: &Tx) -> Result<Leaderboard> {
    let sql = "SELECT climbs.id FROM climbs JOIN characters ON characters.id = leader_id
               WHERE floor BETWEEN 2 AND 99 AND deleted_at IS NULL ORDER BY floor DESC, climbs.id LIMIT ?";
    let run = |id| {
        let climb = runs::get(tx, id)?;
        let names = climb.members.into_iter().map(|member| member.name).collect();
        Ok(LeaderboardRow { names, floor: climb.progress.floor.number(), record: None })
    };
    let active =
        tx.rows(sql, [LEADERBOARD_ROWS], |row| row.get(0).map(ClimbId))?.into_iter().map(run).collect::<Result<_>>()?;
    let sql = "SELECT name, highest, cycles FROM characters WHERE highest > 0 AND deleted_at IS NULL
               ORDER BY cycles DESC, highest DESC, id LIMIT ?";
    let all_time = tx.rows(sql, [LEADERBOARD_ROWS], |row| {
        let (floor, cycles) = (row.get(1)?, row.get(2)?);
        Ok(LeaderboardRow { names: vec![row.get(0)?], floor, record: Some((cycles, badge(floor, cycles))) })
    })?;
    Ok(Leaderboard { active, all_time })
}

fn badge(highest: u8, cycles: u32) -> String {
    format!("rank.{}", rank(highest, cycles).to_lowercase())
}
