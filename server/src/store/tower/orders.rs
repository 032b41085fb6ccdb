//! Handling a player's `TowerOrder`: checking that it is allowed where the player is, and calling the function for it.

use game::core::rng::{Rng, RngStream, Seed};
use protocol::{CharacterId, LandingKind, TowerOrder};

use super::change::TowerChange;
use super::climbs::{self, WipeCooldowns};
use super::refusal::TowerRefusal;
use super::{battles, prizes, shop, squads, stable, supplies};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::registry::Activity;
use crate::store::runs::activity::{activity, require_town};

pub fn handle_order(
    tx: &Tx,
    me: CharacterId,
    order: &TowerOrder,
    seed: Seed,
    cooldowns: WipeCooldowns,
) -> Result<TowerChange> {
    let current_climb = match activity(tx, me)? {
        Activity::Landing(climb) => Some(climbs::get(tx, climb)?),
        Activity::Battle(..) => return refuse(TowerRefusal::InBattle),
        _ => require_town(tx, me).map(|()| None)?,
    };
    let require_outside = || if current_climb.is_none() { Ok(()) } else { refuse(TowerRefusal::AlreadyInside) };
    let require_landing = || current_climb.as_ref().map_or_else(|| refuse(TowerRefusal::NotInside), Ok);
    let require_safe_floor = || match current_climb.as_ref().map(|climb| climb.progress.landing_kind()) {
        None | Some(LandingKind::SafeFloor | LandingKind::Summit) => Ok(()),
        Some(_) => refuse(TowerRefusal::NotOnSafeFloor),
    };
    let mut change = TowerChange { affected: climbs::squadmates(tx, me)?, ..TowerChange::default() };
    let rng = &mut Rng::new(seed, RngStream::Town);
    if let (Some(climb), TowerOrder::StartBattle | TowerOrder::Quit { .. }) = (&current_climb, order) {
        change.affected.extend(squads::invitees(tx, climb)?);
    }
    match order {
        &TowerOrder::Enter { solo } => require_outside().and_then(|()| squads::enter(tx, me, solo, rng))?,
        TowerOrder::Join(code) => require_outside().and_then(|()| squads::join(tx, me, code))?,
        TowerOrder::Decline(code) => change.affected.extend(squads::decline(tx, me, code)?),
        &TowerOrder::Quit { solo } => squads::quit(tx, me, solo, cooldowns)?,
        TowerOrder::ReturnToTown => {
            require_safe_floor().and_then(|()| squads::step_out(tx, me, require_landing()?, cooldowns))?
        }
        TowerOrder::Invite(name) => change.invitation = Some((me, squads::invite(tx, me, require_landing()?, name)?)),
        TowerOrder::Kick(name) => squads::kick(tx, me, require_landing()?, name, cooldowns)?,
        &TowerOrder::Ready(is_ready) => require_landing().and_then(|_| squads::set_ready(tx, me, is_ready))?,
        TowerOrder::StartBattle => change.battle = Some(battles::begin(tx, me, require_landing()?, seed)?),
        TowerOrder::ReturnToCheckpoint => battles::retreat(tx, me, require_landing()?, cooldowns)?,
        TowerOrder::Buy(supply) => shop::buy(tx, me, supply)?,
        TowerOrder::Exchange => shop::buy_tokens(tx, me)?,
        TowerOrder::OpenCrate(kind) => prizes::open(tx, me, kind, rng)?,
        &TowerOrder::SetTeamSlot(animal, place) => {
            require_safe_floor().and_then(|()| stable::move_to_team_slot(tx, me, animal, place))?
        }
        &TowerOrder::SetWeapon(animal, weapon) => {
            require_safe_floor().and_then(|()| stable::set_weapon(tx, me, animal, weapon))?
        }
        &TowerOrder::Train(animal) => require_safe_floor().and_then(|()| stable::train(tx, me, animal))?,
        &TowerOrder::Release(animal) => require_safe_floor().and_then(|()| stable::release(tx, me, animal))?,
        TowerOrder::UseSupply { supply, member, animal } => {
            supplies::use_on_animal(tx, me, require_landing()?, supply, member, usize::from(*animal))?
        }
    }
    change.affected.extend(climbs::squadmates(tx, me)?);
    Ok(TowerChange { active_climb: current_climb.map(|climb| climb.id), ..change })
}
