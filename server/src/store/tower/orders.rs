//! The Tower's persistent state. [`handle_order`] is the entry point for a player's orders.

pub mod animals;
pub mod battles;
pub mod prizes;
pub mod profile;
pub mod records;
mod runs;
pub mod squads;
mod supplies;

use game::core::rng::{Rng, RngStream, Seed};
use game::modes::tower::Setup;
use protocol::{CharacterId, LandingKind, TowerOrder};

pub(super) use self::runs::LastFight;
pub use self::runs::WipeCooldowns;
use super::db::tx::{Result, Tx, refuse};
use super::runs::results::{Activity, activity, require_town};
use super::{ClimbId, RunId};

/// The effects of a change to the Tower that the rest of the server must act on.
#[derive(Debug, Default)]
pub struct TowerChange {
    /// The characters whose view of the Tower has changed.
    pub affected: Vec<CharacterId>,
    /// The climb whose six-minute idle timer restarts.
    pub climb: Option<ClimbId>,
    /// A new squad invitation, as (inviter, invitee).
    pub invitation: Option<(CharacterId, CharacterId)>,
    /// A battle that has been stored, and whose instance must now be started.
    pub battle: Option<(RunId, Setup)>,
}

pub fn handle_order(
    tx: &Tx,
    me: CharacterId,
    order: &TowerOrder,
    seed: Seed,
    cooldowns: WipeCooldowns,
) -> Result<TowerChange> {
    let current_climb = match activity(tx, me)? {
        Activity::Landing(climb) => Some(runs::get(tx, climb)?),
        Activity::Battle(..) => return refuse("Finish the fight first."),
        _ => require_town(tx, me).map(|()| None)?,
    };
    let require_outside = || if current_climb.is_none() { Ok(()) } else { refuse("Leave the Tower first.") };
    let require_landing = || current_climb.as_ref().map_or_else(|| refuse("That can only be done in the Tower."), Ok);
    let require_safe_floor = || match current_climb.as_ref().map(|climb| climb.progress.landing_state()) {
        None | Some(LandingKind::Rest | LandingKind::Summit) => Ok(()),
        Some(_) => refuse("That must wait for a safe floor."),
    };
    let (mut change, rng) = (
        TowerChange { affected: runs::squadmates(tx, me)?, ..TowerChange::default() },
        &mut Rng::new(seed, RngStream::Town),
    );
    if let (Some(climb), TowerOrder::Advance | TowerOrder::Quit { .. }) = (&current_climb, order) {
        change.affected.extend(squads::invitees(tx, climb)?);
    }
    match order {
        &TowerOrder::Enter { solo } => require_outside().and_then(|()| squads::enter(tx, me, solo, rng))?,
        TowerOrder::Join(code) => require_outside().and_then(|()| squads::join(tx, me, code))?,
        TowerOrder::Decline(code) => change.affected.extend(squads::decline(tx, me, code)?),
        &TowerOrder::Quit { solo } => squads::quit(tx, me, solo, cooldowns)?,
        TowerOrder::StepOut => {
            require_safe_floor().and_then(|()| squads::step_out(tx, me, require_landing()?, cooldowns))?
        }
        TowerOrder::Invite(name) => change.invitation = Some((me, squads::invite(tx, me, require_landing()?, name)?)),
        TowerOrder::Kick(name) => squads::kick(tx, me, require_landing()?, name, cooldowns)?,
        &TowerOrder::Ready(is_ready) => require_landing().and_then(|_| squads::set_ready(tx, me, is_ready))?,
        TowerOrder::Advance => change.battle = Some(battles::begin(tx, me, require_landing()?, seed)?),
        TowerOrder::Retreat => battles::retreat(tx, me, require_landing()?, cooldowns)?,
        TowerOrder::Buy(supply) => supplies::buy(tx, me, supply)?,
        TowerOrder::Exchange => supplies::buy_tokens(tx, me)?,
        TowerOrder::Open(kind) => prizes::open(tx, me, kind, rng)?,
        &TowerOrder::SetTeamSlot(animal, place) => {
            require_safe_floor().and_then(|()| animals::move_to_place(tx, me, animal, place))?
        }
        &TowerOrder::SetWeapon(animal, weapon) => {
            require_safe_floor().and_then(|()| animals::set_weapon(tx, me, animal, weapon))?
        }
        &TowerOrder::Train(animal) => require_safe_floor().and_then(|()| animals::train(tx, me, animal))?,
        &TowerOrder::Release(animal) => require_safe_floor().and_then(|()| animals::release(tx, me, animal))?,
    }
    change.affected.extend(runs::squadmates(tx, me)?);
    Ok(TowerChange { climb: current_climb.map(|climb| climb.id), ..change })
}
