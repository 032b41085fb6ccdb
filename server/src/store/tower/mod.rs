//! The Tower's persistent state. [`handle_order`] is the entry point for a player's orders.

pub mod animals;
pub mod cards;
mod climbs;
pub mod fights;
pub mod prizes;
pub mod records;
pub mod squads;
mod stock;

use game::chance::{Dice, Seed, Stream};
use game::tower::Setup;
use protocol::{CharacterId, Prospect, TowerOrder};

pub(super) use self::climbs::LastFight;
pub use self::climbs::Waits;
use super::results::{Activity, activity, require_town};
use super::tx::{Result, Tx, refuse};
use super::{ClimbId, RunId};

/// The effects of a change to the Tower that the rest of the server must act on.
#[derive(Debug, Default)]
pub struct Stir {
    /// The characters whose view of the Tower has changed.
    pub people: Vec<CharacterId>,
    /// The climb whose six-minute idle timer restarts.
    pub climb: Option<ClimbId>,
    /// A new squad invitation, as (inviter, invitee).
    pub invitation: Option<(CharacterId, CharacterId)>,
    /// A battle that has been stored, and whose instance must now be started.
    pub battle: Option<(RunId, Setup)>,
}

pub fn obey(tx: &Tx, me: CharacterId, order: &TowerOrder, seed: Seed, waits: Waits) -> Result<Stir> {
    let inside = match activity(tx, me)? {
        Activity::Landing(climb) => Some(climbs::get(tx, climb)?),
        Activity::Battle(..) => return refuse("Finish the fight first."),
        _ => require_town(tx, me).map(|()| None)?,
    };
    let in_town = || if inside.is_none() { Ok(()) } else { refuse("Leave the Tower first.") };
    let landing = || inside.as_ref().map_or_else(|| refuse("That can only be done in the Tower."), Ok);
    let at_rest = || match inside.as_ref().map(|climb| climb.ascent.prospect()) {
        None | Some(Prospect::Rest | Prospect::Summit) => Ok(()),
        Some(_) => refuse("That must wait for a safe floor."),
    };
    let (mut stir, dice) =
        (Stir { people: climbs::mates(tx, me)?, ..Stir::default() }, &mut Dice::new(seed, Stream::Town));
    if let (Some(climb), TowerOrder::Advance | TowerOrder::Quit { .. }) = (&inside, order) {
        stir.people.extend(squads::guests(tx, climb)?);
    }
    match order {
        &TowerOrder::Enter { solo } => in_town().and_then(|()| squads::enter(tx, me, solo, dice))?,
        TowerOrder::Join(code) => in_town().and_then(|()| squads::join(tx, me, code))?,
        TowerOrder::Decline(code) => stir.people.extend(squads::decline(tx, me, code)?),
        &TowerOrder::Quit { solo } => squads::quit(tx, me, solo, waits)?,
        TowerOrder::StepOut => at_rest().and_then(|()| squads::step_out(tx, me, landing()?, waits))?,
        TowerOrder::Invite(name) => stir.invitation = Some((me, squads::invite(tx, me, landing()?, name)?)),
        TowerOrder::Kick(name) => squads::kick(tx, me, landing()?, name, waits)?,
        &TowerOrder::Ready(is_ready) => landing().and_then(|_| squads::set_ready(tx, me, is_ready))?,
        TowerOrder::Advance => stir.battle = Some(fights::begin(tx, me, landing()?, seed)?),
        TowerOrder::Retreat => fights::retreat(tx, me, landing()?, waits)?,
        TowerOrder::Buy(supply) => stock::buy(tx, me, supply)?,
        TowerOrder::Exchange => stock::exchange(tx, me)?,
        TowerOrder::Open(kind) => prizes::open(tx, me, kind, dice)?,
        &TowerOrder::Place(animal, place) => at_rest().and_then(|()| animals::place(tx, me, animal, place))?,
        &TowerOrder::Arm(animal, weapon) => at_rest().and_then(|()| animals::arm(tx, me, animal, weapon))?,
        &TowerOrder::Train(animal) => at_rest().and_then(|()| animals::train(tx, me, animal))?,
        &TowerOrder::Release(animal) => at_rest().and_then(|()| animals::release(tx, me, animal))?,
    }
    stir.people.extend(climbs::mates(tx, me)?);
    Ok(Stir { climb: inside.map(|climb| climb.id), ..stir })
}
