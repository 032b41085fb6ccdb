//! Loading and saving a climb (one squad's run up the Tower) and its members.

use game::modes::tower::{DefeatPenalty, Floor, Progress};
use protocol::CharacterId;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::store::db::columns::Json;
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::{ClimbId, RunId};

/// How long a player must wait to fight again after a wipe, and after a wipe by a boss.
#[derive(Clone, Copy, Debug)]
pub struct WipeCooldowns {
    pub wipe_secs: u32,
    pub boss_wipe_secs: u32,
}

pub(super) struct Climb {
    pub id: ClimbId,
    pub code: String,
    pub is_solo: bool,
    pub progress: Progress,
    pub leader: CharacterId,
    pub battle: Option<RunId>,
    /// The members in the order that they joined, which is also seat order.
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub id: CharacterId,
    pub name: String,
    pub is_inside: bool,
    pub is_ready: bool,
    /// The health that each animal of the team has lost. A missing entry means none.
    pub wounds: Vec<u32>,
    /// The time left on the member's wipe cooldown.
    pub cooldown_secs: u32,
    pub last_fight: Option<LastFight>,
}

/// A member's outcome and rewards from the last battle, stored as JSON in `climbers.last_fight`.
#[derive(Default, Serialize, Deserialize)]
pub struct LastFight {
    pub floor: u8,
    pub is_won: bool,
    pub tokens: u32,
    pub crates: Vec<String>,
    /// The id of the rare drop's row in `prizes`.
    pub prize: Option<i64>,
}

impl Climb {
    pub fn require_leader(&self, me: CharacterId) -> Result<()> {
        if self.leader == me { Ok(()) } else { refuse("Only the leader can do that.") }
    }

    pub fn member_ids(&self) -> Vec<CharacterId> {
        self.members.iter().map(|member| member.id).collect()
    }
}

pub(super) fn find(tx: &Tx, id: ClimbId) -> Result<Option<Climb>> {
    let sql = "SELECT character_id, name, inside, ready, wounds, max(0, rests_until - ?), last_fight
               FROM climbers JOIN characters ON characters.id = character_id WHERE climb_id = ? ORDER BY climbers.id";
    let members = tx.rows(sql, [tx.now, id.0], |row| {
        let (id, name, is_inside, is_ready) = (CharacterId(row.get(0)?), row.get(1)?, row.get(2)?, row.get(3)?);
        let (Json(wounds), cooldown_secs, last_fight): (_, _, Option<Json<_>>) =
            (row.get(4)?, row.get(5)?, row.get(6)?);
        Ok(Member { id, name, is_inside, is_ready, wounds, cooldown_secs, last_fight: last_fight.map(|json| json.0) })
    })?;
    let sql = "SELECT code, solo, floor, tally, saved_tally, retrying, leader_id, run_id FROM climbs WHERE id = ?";
    let mut climbs = tx.rows(sql, [id.0], |row| {
        let (floor, tallies) = (Floor::new(row.get(2)?).unwrap_or(Floor::FIRST), [row.get(3)?, row.get(4)?]);
        let [tokens_earned, checkpoint_tokens] = tallies.map(i64::cast_unsigned);
        let progress = Progress { floor, tokens_earned, checkpoint_tokens, is_retrying: row.get(5)? };
        let (leader, battle) = (CharacterId(row.get(6)?), row.get::<_, Option<i64>>(7)?.map(RunId));
        Ok(Climb { id, code: row.get(0)?, is_solo: row.get(1)?, progress, leader, battle, members: Vec::new() })
    })?;
    Ok(climbs.pop().map(|climb| Climb { members, ..climb }))
}

pub(super) fn get(tx: &Tx, id: ClimbId) -> Result<Climb> {
    find(tx, id)?.map_or_else(|| refuse("That run is over."), Ok)
}

/// Returns a character's climbs, the solo one first.
pub(super) fn of_character(tx: &Tx, character: CharacterId) -> Result<Vec<Climb>> {
    let sql = "SELECT climb_id FROM climbers WHERE character_id = ? ORDER BY solo DESC";
    tx.rows(sql, [character.0], |row| row.get(0).map(ClimbId))?.into_iter().map(|id| get(tx, id)).collect()
}

/// Returns the other members of a character's climbs.
pub(super) fn squadmates(tx: &Tx, character: CharacterId) -> Result<Vec<CharacterId>> {
    Ok(of_character(tx, character)?.iter().flat_map(Climb::member_ids).filter(|&mate| mate != character).collect())
}

/// Saves a climb's progress, ends any battle, and clears every ready flag.
pub(super) fn save(tx: &Tx, id: ClimbId, progress: Progress) -> Result<()> {
    let Progress { floor, tokens_earned, checkpoint_tokens, is_retrying } = progress;
    let sql = "UPDATE climbs SET floor = ?, tally = ?, saved_tally = ?, retrying = ?, run_id = NULL WHERE id = ?";
    tx.execute(
        sql,
        params![floor.number(), tokens_earned.cast_signed(), checkpoint_tokens.cast_signed(), is_retrying, id.0],
    )?;
    tx.execute("UPDATE climbers SET ready = 0 WHERE climb_id = ?", [id.0]).map(drop)
}

pub(super) fn heal(tx: &Tx, id: ClimbId) -> Result<()> {
    tx.execute("UPDATE climbers SET wounds = '[]' WHERE climb_id = ?", [id.0]).map(drop)
}

/// Starts the wipe cooldown for `setback`, if it has one. The cooldown is stored on the character, so it outlasts the
/// climb.
pub(super) fn start_cooldown(
    tx: &Tx,
    character: CharacterId,
    setback: DefeatPenalty,
    cooldowns: WipeCooldowns,
) -> Result<()> {
    let seconds = match setback {
        DefeatPenalty::Retry | DefeatPenalty::Retreat => return Ok(()),
        DefeatPenalty::Wipe => cooldowns.wipe_secs,
        DefeatPenalty::BossWipe => cooldowns.boss_wipe_secs,
    };
    let sql = "UPDATE characters SET rests_until = max(rests_until, ?) WHERE id = ?";
    tx.execute(sql, [tx.now + i64::from(seconds), character.0]).map(drop)
}
