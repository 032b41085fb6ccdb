//! Loading and saving a climb (one squad's run up the Tower) and its members.

use game::mode::Seat;
use game::modes::tower::{DefeatPenalty, Floor, Progress};
use protocol::{CharacterId, RunId};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::refusal::TowerRefusal;
use crate::store::db::columns::RowExt;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::prizes::PrizeId;

/// The id of a climb: one squad's run up the Tower. Each of its battles has its own `RunId`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClimbId(pub i64);

/// How long a player must wait to fight again after a wipe (the defeat of the whole squad).
#[derive(Clone, Copy, Debug)]
pub struct WipeCooldowns {
    /// The wait after a wipe on a floor without a boss.
    pub wipe_secs: u32,
    /// The wait after losing or giving up the one retry that a boss allows. The first wipe at a boss has no wait.
    pub boss_wipe_secs: u32,
}

pub(super) struct Climb {
    pub id: ClimbId,
    /// The code with which other players join the squad.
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
    /// Whether the member is in the Tower. False for one who has returned to town without leaving the squad.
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
pub(super) struct LastFight {
    pub floor: u8,
    pub is_won: bool,
    pub tokens: u32,
    pub crates: Vec<String>,
    /// The rare drop, if there was one.
    pub prize: Option<PrizeId>,
}

/// Where in the Tower a character is.
pub(in crate::store) struct Location {
    pub climb: ClimbId,
    /// The battle in progress, or `None` between battles.
    pub battle: Option<RunId>,
    pub seat: Seat,
}

impl Climb {
    pub fn require_leader(&self, me: CharacterId) -> Result<()> {
        if self.leader == me { Ok(()) } else { refuse(TowerRefusal::NotLeader) }
    }

    pub fn member_ids(&self) -> Vec<CharacterId> {
        self.members.iter().map(|member| member.id).collect()
    }
}

pub(super) fn find(tx: &Tx, id: ClimbId) -> Result<Option<Climb>> {
    let read = |row: &Row| {
        let progress = Progress {
            floor: Floor::new(row.get("floor")?).unwrap_or(Floor::FIRST),
            tokens_earned: row.get("tally").map(i64::cast_unsigned)?,
            checkpoint_tokens: row.get("saved_tally").map(i64::cast_unsigned)?,
            is_retrying: row.get("retrying")?,
        };
        Ok(Climb {
            id,
            code: row.get("code")?,
            is_solo: row.get("solo")?,
            progress,
            leader: CharacterId(row.get("leader_id")?),
            battle: row.get_optional_id("run_id", RunId)?,
            members: Vec::new(),
        })
    };
    let sql = "SELECT code, solo, floor, tally, saved_tally, retrying, leader_id, run_id FROM climbs WHERE id = ?";
    let Some(climb) = tx.optional_row(sql, [id.0], read)? else { return Ok(None) };
    Ok(Some(Climb { members: members(tx, id)?, ..climb }))
}

fn members(tx: &Tx, id: ClimbId) -> Result<Vec<Member>> {
    let sql = "SELECT character_id, name, inside, ready, wounds, max(0, rests_until - ?) AS cooldown_secs, last_fight
               FROM climbers JOIN characters ON characters.id = character_id WHERE climb_id = ? ORDER BY climbers.id";
    tx.rows(sql, [tx.now, id.0], |row| {
        Ok(Member {
            id: CharacterId(row.get("character_id")?),
            name: row.get("name")?,
            is_inside: row.get("inside")?,
            is_ready: row.get("ready")?,
            wounds: row.get_json("wounds")?,
            cooldown_secs: row.get("cooldown_secs")?,
            last_fight: row.get_optional_json("last_fight")?,
        })
    })
}

/// Returns where a character is, or `None` if it is outside the Tower.
pub(in crate::store) fn locate(tx: &Tx, character: CharacterId) -> Result<Option<Location>> {
    let sql = "SELECT climb_id, run_id,
                      (SELECT count(*) FROM climbers AS earlier WHERE climb_id = me.climb_id AND id < me.id) AS seat
               FROM climbers AS me JOIN climbs ON climbs.id = climb_id WHERE character_id = ? AND inside";
    tx.optional_row(sql, [character.0], |row| {
        Ok(Location {
            climb: ClimbId(row.get("climb_id")?),
            battle: row.get_optional_id("run_id", RunId)?,
            seat: Seat(row.get("seat")?),
        })
    })
}

pub(super) fn get(tx: &Tx, id: ClimbId) -> Result<Climb> {
    find(tx, id)?.map_or_else(|| refuse(TowerRefusal::ClimbOver), Ok)
}

/// Returns a character's climbs, the solo one first.
pub(super) fn of_character(tx: &Tx, character: CharacterId) -> Result<Vec<Climb>> {
    let sql = "SELECT climb_id FROM climbers WHERE character_id = ? ORDER BY solo DESC";
    tx.rows(sql, [character.0], |row| row.get("climb_id").map(ClimbId))?.into_iter().map(|id| get(tx, id)).collect()
}

/// Returns the other members of a character's climbs.
pub(super) fn squadmates(tx: &Tx, character: CharacterId) -> Result<Vec<CharacterId>> {
    Ok(of_character(tx, character)?.iter().flat_map(Climb::member_ids).filter(|&mate| mate != character).collect())
}

/// Saves a climb's progress, clears its current battle, and clears every member's ready flag.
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

/// Clears each member's summary of the last battle.
pub(super) fn clear_last_fight(tx: &Tx, id: ClimbId) -> Result<()> {
    tx.execute("UPDATE climbers SET last_fight = NULL WHERE climb_id = ?", [id.0]).map(drop)
}

/// Starts the wipe cooldown for `penalty`, if it has one. The cooldown is stored on the character, so it outlasts the
/// climb.
pub(super) fn start_cooldown(
    tx: &Tx,
    character: CharacterId,
    penalty: DefeatPenalty,
    cooldowns: WipeCooldowns,
) -> Result<()> {
    let seconds = match penalty {
        DefeatPenalty::Retry | DefeatPenalty::Retreat => return Ok(()),
        DefeatPenalty::Wipe => cooldowns.wipe_secs,
        DefeatPenalty::BossWipe => cooldowns.boss_wipe_secs,
    };
    let sql = "UPDATE characters SET rests_until = max(rests_until, ?) WHERE id = ?";
    tx.execute(sql, [tx.now + i64::from(seconds), character.0]).map(drop)
}
