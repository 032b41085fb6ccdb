//! Tower squads: membership, join codes, invitations and leadership.

use game::core::rng::Rng;
use game::modes::tower::Floor;
use protocol::{CharacterId, LandingKind, NoticeKind, SquadInvitation, TEAM_SIZE};
use rusqlite::params;

use super::climbs::{self, Climb, ClimbId, WipeCooldowns};
use super::refusal::TowerRefusal;
use crate::store::accounts::{characters, notices};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};

/// The letters of a join code. None is easily mistaken for another, and without vowels a code cannot spell a word.
const CODE_ALPHABET: &[u8] = b"BCDFGHJKMNPQRSTVWXZ";
const CODE_LENGTH: usize = 5;
/// How many random codes are tried before a new climb is refused.
const MAX_CODE_ATTEMPTS: usize = 100;
const MAX_LISTED_INVITATIONS: i64 = 8;

/// Enters the character's solo or squad climb, creating one if there is none.
pub(super) fn enter(tx: &Tx, me: CharacterId, solo: bool, rng: &mut Rng) -> Result<()> {
    let Some(climb) = climbs::of_character(tx, me)?.into_iter().find(|climb| climb.is_solo == solo) else {
        return add_member(tx, me, create(tx, me, solo, rng)?, solo);
    };
    tx.execute("UPDATE climbers SET inside = 1 WHERE character_id = ? AND climb_id = ?", [me.0, climb.id.0])?;
    take_lead_if_vacant(tx, me, &climb)
}

pub(super) fn join(tx: &Tx, me: CharacterId, code: &str) -> Result<()> {
    let Some(climb) = find_by_code(tx, code)? else { return refuse(TowerRefusal::NoSuchCode) };
    if climbs::of_character(tx, me)?.iter().any(|climb| !climb.is_solo) {
        return refuse(TowerRefusal::AlreadyInSquad);
    }
    require_joinable(&climb)?;
    take_invitation(tx, me, code)?;
    add_member(tx, me, climb.id, false)?;
    take_lead_if_vacant(tx, me, &climb)
}

pub(super) fn invite(tx: &Tx, me: CharacterId, climb: &Climb, name: &str) -> Result<CharacterId> {
    climb.require_leader(me)?;
    require_joinable(climb)?;
    let sql = "SELECT id FROM characters WHERE name = ? AND deleted_at IS NULL";
    let Some(invitee) = tx.optional_row(sql, [name], |row| row.get("id").map(CharacterId))? else {
        return refuse(TowerRefusal::NoSuchInvitee);
    };
    if climb.member_ids().contains(&invitee) {
        return refuse(TowerRefusal::InviteeInSquad);
    }
    tx.execute(
        "INSERT OR REPLACE INTO invitations (climb_id, guest_id, host_id) VALUES (?, ?, ?)",
        [climb.id.0, invitee.0, me.0],
    )?;
    Ok(invitee)
}

/// Declines an invitation, and leaves the inviter a notice. Returns the inviter.
pub(super) fn decline(tx: &Tx, me: CharacterId, code: &str) -> Result<Option<CharacterId>> {
    let Some(inviter) = take_invitation(tx, me, code)? else { return Ok(None) };
    notices::push(
        tx,
        inviter,
        &format!("{} will not join the squad.", characters::get(tx, me)?.name),
        NoticeKind::Info,
    )?;
    Ok(Some(inviter))
}

/// Deletes an invitation, and returns the inviter.
fn take_invitation(tx: &Tx, me: CharacterId, code: &str) -> Result<Option<CharacterId>> {
    let sql = "DELETE FROM invitations WHERE guest_id = ? AND climb_id IN (SELECT id FROM climbs WHERE code = ?)
               RETURNING host_id";
    tx.optional_row(sql, params![me.0, code], |row| row.get("host_id").map(CharacterId))
}

/// Returns the characters with a pending invitation to a climb.
pub(super) fn invitees(tx: &Tx, climb: &Climb) -> Result<Vec<CharacterId>> {
    tx.rows("SELECT guest_id FROM invitations WHERE climb_id = ?", [climb.id.0], |row| {
        row.get("guest_id").map(CharacterId)
    })
}

/// Returns a character's latest invitations.
pub(super) fn invitations(tx: &Tx, invitee: CharacterId) -> Result<Vec<SquadInvitation>> {
    let sql = "SELECT name, code FROM invitations
               JOIN characters ON characters.id = host_id JOIN climbs ON climbs.id = climb_id
               WHERE guest_id = ? ORDER BY invitations.id DESC LIMIT ?";
    tx.rows(sql, [invitee.0, MAX_LISTED_INVITATIONS], |row| {
        Ok(SquadInvitation { host: row.get("name")?, code: row.get("code")? })
    })
}

pub(super) fn set_ready(tx: &Tx, me: CharacterId, is_ready: bool) -> Result<()> {
    tx.execute("UPDATE climbers SET ready = ? WHERE character_id = ? AND inside", params![is_ready, me.0]).map(drop)
}

/// Returns a member to town. The member stays in the climb, unless it has reached the summit and so is over.
pub(super) fn step_out(tx: &Tx, me: CharacterId, climb: &Climb, cooldowns: WipeCooldowns) -> Result<()> {
    if climb.progress.landing_kind() == LandingKind::Summit {
        return remove_member(tx, me, climb, cooldowns);
    }
    tx.execute(
        "UPDATE climbers SET inside = 0, ready = 0, last_fight = NULL WHERE character_id = ? AND inside",
        [me.0],
    )?;
    reassign_leader(tx, me, climb)
}

pub(super) fn quit(tx: &Tx, me: CharacterId, solo: bool, cooldowns: WipeCooldowns) -> Result<()> {
    let Some(climb) = climbs::of_character(tx, me)?.into_iter().find(|climb| climb.is_solo == solo) else {
        return refuse(TowerRefusal::NotInClimb);
    };
    remove_member(tx, me, &climb, cooldowns)
}

/// Removes a character that is being deleted from its squad, and returns the other members. Its solo climb is
/// unchanged.
pub(in crate::store) fn remove_deleted_character(tx: &Tx, member: CharacterId) -> Result<Vec<CharacterId>> {
    let squadmates = climbs::squadmates(tx, member)?;
    for climb in climbs::of_character(tx, member)?.iter().filter(|climb| !climb.is_solo) {
        remove_member(tx, member, climb, WipeCooldowns { wipe_secs: 0, boss_wipe_secs: 0 })?;
    }
    tx.execute("DELETE FROM invitations WHERE ? IN (host_id, guest_id)", [member.0])?;
    Ok(squadmates)
}

pub(super) fn kick(tx: &Tx, me: CharacterId, climb: &Climb, name: &str, cooldowns: WipeCooldowns) -> Result<()> {
    climb.require_leader(me)?;
    let Some(member) = climb.members.iter().find(|it| it.name.eq_ignore_ascii_case(name) && it.id != me) else {
        return refuse(TowerRefusal::NoSuchMember);
    };
    notices::push(tx, member.id, "The leader has put you out of the Tower squad.", NoticeKind::Info)?;
    remove_member(tx, member.id, climb, cooldowns)
}

/// Clears the ready flag of members who are outside the Tower or not in `connected`, and replaces an absent leader if
/// another member is present. Nobody leaves the squad. Returns the squad's members if anything changed.
pub fn handle_absent_members(tx: &Tx, id: ClimbId, connected: &[CharacterId]) -> Result<Vec<CharacterId>> {
    let Some(climb) = climbs::find(tx, id)? else { return Ok(Vec::new()) };
    let (present, absent): (Vec<_>, Vec<_>) =
        climb.members.iter().partition(|it| it.is_inside && connected.contains(&it.id));
    let successor = present.first().filter(|_| absent.iter().any(|member| member.id == climb.leader));
    let unready: Vec<_> = absent.iter().filter(|member| member.is_ready).collect();
    for member in &unready {
        set_ready(tx, member.id, false)?;
    }
    if let Some(successor) = successor {
        set_leader(tx, id, successor.id)?;
    }
    Ok(if successor.is_some() || !unready.is_empty() { climb.member_ids() } else { Vec::new() })
}

fn create(tx: &Tx, leader: CharacterId, solo: bool, rng: &mut Rng) -> Result<ClimbId> {
    let sql = "INSERT INTO climbs (code, solo, leader_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING id";
    for _ in 0..MAX_CODE_ATTEMPTS {
        let code = roll_code(rng);
        if let Some(id) = tx.optional_row(sql, params![code, solo, leader.0], |row| row.get("id").map(ClimbId))? {
            return Ok(id);
        }
    }
    refuse(TowerRefusal::NoFreeCode)
}

fn roll_code(rng: &mut Rng) -> String {
    let mut code = String::with_capacity(CODE_LENGTH);
    for _ in 0..CODE_LENGTH {
        code.extend(rng.pick(CODE_ALPHABET).map(|&letter| char::from(letter)));
    }
    code
}

fn add_member(tx: &Tx, me: CharacterId, climb: ClimbId, solo: bool) -> Result<()> {
    tx.execute("INSERT INTO climbers (climb_id, character_id, solo) VALUES (?, ?, ?)", params![climb.0, me.0, solo])
        .map(drop)
}

/// Removes a member, and deletes the climb if it is now empty. A member who leaves while the squad can retry a boss
/// gets the boss wipe cooldown.
fn remove_member(tx: &Tx, member: CharacterId, climb: &Climb, cooldowns: WipeCooldowns) -> Result<()> {
    // Retreat a copy of the progress to find the leaver's penalty. The copy is not saved, so the squad stays where it
    // is.
    let mut unsaved_progress = climb.progress;
    climbs::start_cooldown(tx, member, unsaved_progress.retreat(), cooldowns)?;
    tx.execute("DELETE FROM climbers WHERE character_id = ? AND climb_id = ?", [member.0, climb.id.0])?;
    if climb.members.len() > 1 {
        return reassign_leader(tx, member, climb);
    }
    tx.execute("DELETE FROM climbs WHERE id = ?", [climb.id.0]).map(drop)
}

/// If `leaver` is the leader, makes the member who joined earliest the leader, preferring one who is inside the Tower.
fn reassign_leader(tx: &Tx, leaver: CharacterId, climb: &Climb) -> Result<()> {
    let successor = climb.members.iter().filter(|member| member.id != leaver).min_by_key(|member| !member.is_inside);
    match successor {
        Some(successor) if climb.leader == leaver => set_leader(tx, climb.id, successor.id),
        _ => Ok(()),
    }
}

/// Makes `me` the leader, unless the current leader is inside the Tower.
fn take_lead_if_vacant(tx: &Tx, me: CharacterId, climb: &Climb) -> Result<()> {
    let is_led = climb.members.iter().any(|member| member.id == climb.leader && member.is_inside);
    if is_led { Ok(()) } else { set_leader(tx, climb.id, me) }
}

fn set_leader(tx: &Tx, climb: ClimbId, leader: CharacterId) -> Result<()> {
    tx.execute("UPDATE climbs SET leader_id = ? WHERE id = ?", [leader.0, climb.0]).map(drop)
}

fn find_by_code(tx: &Tx, code: &str) -> Result<Option<Climb>> {
    let sql = "SELECT id FROM climbs WHERE code = ? AND NOT solo";
    tx.optional_row(sql, [code], |row| row.get("id").map(ClimbId))?.map(|id| climbs::get(tx, id)).transpose()
}

fn require_joinable(climb: &Climb) -> Result<()> {
    if climb.is_solo {
        refuse(TowerRefusal::SoloClimb)
    } else if climb.progress.floor != Floor::FIRST || climb.battle.is_some() {
        refuse(TowerRefusal::ClimbStarted)
    } else if climb.members.len() >= TEAM_SIZE {
        refuse(TowerRefusal::SquadFull)
    } else {
        Ok(())
    }
}
