//! Builds the `TowerCard`: stored Tower data in the form that a client displays.

use game::content::{Crate, Supply};
use game::modes::tower::Floor;
use protocol::{
    BattleSummary, CharacterId, ClimbCard, CrateCard, Currency, ExchangeRate, Gauge, Landing, OwnedSupply,
    SquadAnimalCard, SquadMemberCard, TowerCard,
};

use super::climbs::{self, Climb, LastFight, Member};
use super::{answers, prizes, records, squads, stable};
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::inventory::stock::{self, StockKind};
use crate::store::inventory::{animals, ledger};

/// The maximum number of animals listed in a `TowerCard`. The rest appear as the listed ones are released.
const MAX_LISTED_ANIMALS: usize = 64;

pub fn load(tx: &Tx, me: CharacterId) -> Result<TowerCard> {
    let rules = &tx.content.tower;
    let climbs = climbs::of_character(tx, me)?;
    let supplies = stock::counts(tx, me, StockKind::Supply)?;
    let crates = stock::counts(tx, me, StockKind::Crate)?;
    let supply =
        |supply: &Supply| OwnedSupply { card: supply.card(), owned: supplies.get(&supply.id).copied().unwrap_or(0) };
    let crate_card = |Crate { id, name, art, odds, animal, exclusive }: &Crate| CrateCard {
        id: id.clone(),
        name: name.clone(),
        art: art.clone(),
        owned: crates.get(id).copied().unwrap_or(0).into(),
        odds: *odds,
        animal_percent: *animal,
        exclusive_percent: *exclusive,
    };
    let stable = animals::list(tx, me)?;
    let inside =
        climbs.iter().find_map(|climb| Some((climb, climb.members.iter().find(|it| it.id == me && it.is_inside)?)));
    Ok(TowerCard {
        tokens: ledger::balance(tx, me, Currency::Token)?.cast_unsigned(),
        exchange: ExchangeRate { crux: rules.exchange.crux.into(), tokens: rules.exchange.tokens.into() },
        animals: stable
            .iter()
            .take(MAX_LISTED_ANIMALS)
            .map(|owned| owned.animal.card(owned.team_slot, tx.content))
            .collect(),
        stable_size: rules.stable.capacity,
        supplies: rules.supply.iter().map(supply).collect(),
        crates: rules.crates.iter().map(crate_card).collect(),
        prizes: prizes::history(tx, me)?,
        record: records::of_character(tx, me)?,
        climbs: climbs.iter().map(|climb| climb_card(tx, climb)).collect::<Result<_>>()?,
        invitations: squads::invitations(tx, me)?,
        landing: inside.map(|(climb, me)| landing_card(tx, climb, me)).transpose()?,
    })
}

fn climb_card(tx: &Tx, climb: &Climb) -> Result<ClimbCard> {
    let climber = |member: &Member| {
        let team = stable::team(tx, member.id)?.into_iter().enumerate().map(|(place, animal)| {
            let max_health = animal.max_health(tx.content);
            let wounds = member.wounds.get(place).unwrap_or(&0);
            let species = tx.content.animal_def(&animal.species);
            SquadAnimalCard {
                name: species.name.clone(),
                art: species.art.clone(),
                health: Gauge::new(max_health.saturating_sub(*wounds), max_health),
            }
        });
        Ok(SquadMemberCard {
            name: member.name.clone(),
            is_in_tower: member.is_inside,
            is_ready: member.is_ready,
            animals: team.collect(),
        })
    };
    Ok(ClimbCard {
        code: climb.code.clone(),
        is_solo: climb.is_solo,
        floor: climb.progress.floor.number(),
        checkpoint: climb.progress.floor.checkpoint().number(),
        tokens: climb.progress.tokens_earned,
        members: climb.members.iter().map(climber).collect::<Result<_>>()?,
        leader: climb.members.iter().position(|member| member.id == climb.leader).unwrap_or(0) as u8,
    })
}

fn landing_card(tx: &Tx, climb: &Climb, me: &Member) -> Result<Landing> {
    let content = tx.content;
    let floor = climb.progress.floor;
    let hall = floor.hall(content);
    let is_below_a_boss = floor.above().is_some_and(Floor::has_boss);
    let knows_answer = answers::is_known(tx, me.id, floor)?;
    let music = if floor == Floor::TOP { content.tower.music.rest.clone() } else { floor.scenery(content).music };
    Ok(Landing {
        climb: climb_card(tx, climb)?,
        scenery: protocol::Scenery { music, ..floor.scenery(content) },
        kind: climb.progress.landing_kind(),
        hint: is_below_a_boss.then(|| hall.hint.clone()),
        next_enemies: floor.above().map(|next| next.preview(climb.members.len(), content)).unwrap_or_default(),
        advice: knows_answer.then(|| hall.advice.clone()),
        advised_supplies: if knows_answer { hall.recommended_supplies.clone() } else { Vec::new() },
        wipe_cooldown_secs: climb.members.iter().map(|member| member.cooldown_secs).max().unwrap_or(0),
        last_battle: me.last_fight.as_ref().map(|fight| last_fight_card(tx, fight)).transpose()?,
    })
}

fn last_fight_card(
    tx: &Tx,
    &LastFight { floor, is_won, tokens, ref crates, prize }: &LastFight,
) -> Result<BattleSummary> {
    Ok(BattleSummary {
        heading: if is_won { format!("Floor {floor} cleared") } else { format!("Beaten on floor {floor}") },
        is_won,
        tokens,
        crates: crates.iter().filter_map(|id| tx.content.tower.find_crate(id)).map(|kind| kind.art.clone()).collect(),
        prize: prize.map(|prize_id| prizes::get(tx, prize_id)).transpose()?,
    })
}
