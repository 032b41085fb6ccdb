//! Builds the `TowerCard`: stored Tower data in the form that a client displays.

use game::content::{Crate, Supply};
use game::tower::Floor;
use protocol::{Aftermath, CharacterId, ClimbCard, Climber, CrateCard, Currency, Landing, TowerCard};

use super::climbs::{self, Climb, LastFight, Member};
use super::stock::{self, Goods};
use super::{animals, prizes, records, squads};
use crate::store::ledger;
use crate::store::tx::{Result, Tx};

/// The maximum number of animals in a card. The rest appear as the listed ones are released.
const MOST_LISTED: usize = 64;

pub fn tower(tx: &Tx, me: CharacterId) -> Result<TowerCard> {
    let (rules, climbs) = (&tx.content.tower, climbs::of(tx, me)?);
    let (supplies, crates) = (stock::held(tx, me, Goods::Supply)?, stock::held(tx, me, Goods::Crate)?);
    let supply = |supply: &Supply| (supply.card(), supplies.get(&supply.id).copied().unwrap_or(0));
    let crate_card = |Crate { id, name, art, odds, animal, exclusive }: &Crate| CrateCard {
        id: id.clone(),
        name: name.clone(),
        art: art.clone(),
        held: crates.get(id).copied().unwrap_or(0).into(),
        odds: *odds,
        animal: *animal,
        exclusive: *exclusive,
    };
    let stable = animals::stabled(tx, me)?;
    let inside =
        climbs.iter().find_map(|climb| Some((climb, climb.members.iter().find(|it| it.id == me && it.is_inside)?)));
    Ok(TowerCard {
        tokens: ledger::balance(tx, me, Currency::Token)?.cast_unsigned(),
        exchange: (rules.exchange.crux.into(), rules.exchange.tokens.into()),
        animals: stable.iter().take(MOST_LISTED).map(|(animal, place)| animal.card(*place, tx.content)).collect(),
        stalls: rules.stable.stalls,
        supplies: rules.supply.iter().map(supply).collect(),
        crates: rules.crates.iter().map(crate_card).collect(),
        prizes: prizes::history(tx, me)?,
        record: records::of(tx, me)?,
        climbs: climbs.iter().map(|climb| climb_card(tx, climb)).collect::<Result<_>>()?,
        invitations: squads::invitations(tx, me)?,
        landing: inside.map(|(climb, me)| landing(tx, climb, me)).transpose()?,
    })
}

fn climb_card(tx: &Tx, climb: &Climb) -> Result<ClimbCard> {
    let climber = |member: &Member| {
        let team = animals::team(tx, member.id)?.into_iter().enumerate().map(|(place, animal)| {
            let (most, wounds) = (animal.health(tx.content), member.wounds.get(place).unwrap_or(&0));
            (tx.content.breed(&animal.species).art.clone(), (most.saturating_sub(*wounds), most))
        });
        Ok(Climber {
            name: member.name.clone(),
            is_inside: member.is_inside,
            is_ready: member.is_ready,
            animals: team.collect(),
        })
    };
    Ok(ClimbCard {
        code: climb.code.clone(),
        is_solo: climb.is_solo,
        floor: climb.ascent.floor.number(),
        checkpoint: climb.ascent.floor.checkpoint().number(),
        tokens: climb.ascent.tally,
        members: climb.members.iter().map(climber).collect::<Result<_>>()?,
        leader: climb.members.iter().position(|member| member.id == climb.leader).unwrap_or(0) as u8,
    })
}

fn landing(tx: &Tx, climb: &Climb, me: &Member) -> Result<Landing> {
    let (floor, content) = (climb.ascent.floor, tx.content);
    let (hall, is_below_a_boss) = (floor.hall(content), floor.above().is_some_and(Floor::has_boss));
    let music = if floor == Floor::TOP { content.tower.music.rest.clone() } else { floor.scenery(content).music };
    Ok(Landing {
        climb: climb_card(tx, climb)?,
        scenery: protocol::Scenery { music, ..floor.scenery(content) },
        prospect: climb.ascent.prospect(),
        hint: is_below_a_boss.then(|| hall.hint.clone()),
        advice: hall.advice.clone(),
        advised: hall.buy.clone(),
        rest: climb.members.iter().map(|member| member.rest).max().unwrap_or(0),
        aftermath: me.last_fight.as_ref().map(|fight| aftermath(tx, fight)).transpose()?,
    })
}

fn aftermath(tx: &Tx, &LastFight { floor, is_won, tokens, ref crates, prize }: &LastFight) -> Result<Aftermath> {
    Ok(Aftermath {
        heading: if is_won { format!("Floor {floor} cleared") } else { format!("Beaten on floor {floor}") },
        is_won,
        tokens,
        crates: crates.iter().filter_map(|id| tx.content.tower.crate_of(id)).map(|kind| kind.art.clone()).collect(),
        prize: prize.map(|line| prizes::get(tx, line)).transpose()?,
    })
}
