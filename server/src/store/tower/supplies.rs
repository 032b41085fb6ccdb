//! Using a healing orb or a staff on a landing.

use game::modes::tower::wounds_after_supply;
use protocol::{CharacterId, TEAM_SIZE};
use rusqlite::params;

use super::climbs::Climb;
use super::refusal::TowerRefusal;
use super::stable;
use crate::store::db::columns::Json;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::stock::{self, StockKind, StockReason};

/// Spends one of the character `me`'s supplies on the animal at `place` in the team of the member named `owner`.
pub(super) fn use_on_animal(
    tx: &Tx,
    me: CharacterId,
    climb: &Climb,
    id: &str,
    owner: &str,
    place: usize,
) -> Result<()> {
    let is_held = stock::counts(tx, me, StockKind::Supply)?.get(id).is_some_and(|&count| count > 0);
    let Some(supply) = tx.content.tower.supply.iter().find(|supply| supply.id == id && is_held) else {
        return refuse(TowerRefusal::SupplyNotOwned);
    };
    let Some(member) = climb.members.iter().find(|member| member.name == owner) else {
        return refuse(TowerRefusal::NoSuchMember);
    };
    let Some(max_health) = stable::team(tx, member.id)?.get(place).map(|animal| animal.max_health(tx.content)) else {
        return refuse(TowerRefusal::NoSuchAnimal);
    };
    let mut wounds = member.wounds.clone();
    wounds.resize(TEAM_SIZE, 0);
    let Some(left) = wounds_after_supply(supply.effect, max_health, wounds[place]) else {
        return refuse(TowerRefusal::SupplyWouldNotHelp);
    };
    wounds[place] = left;
    stock::post(tx, me, StockKind::Supply, id, -1, StockReason::Used)?;
    let sql = "UPDATE climbers SET wounds = ? WHERE character_id = ? AND climb_id = ?";
    tx.execute(sql, params![Json(wounds), member.id.0, climb.id.0]).map(drop)
}
