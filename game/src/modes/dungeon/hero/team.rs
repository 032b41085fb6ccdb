//! Team play: finding teammates, reviving them, and pings.

use protocol::{NoticeKind, Ping, PingKind};

use super::player::LastPing;
use super::{Channel, Hero, HeroState, Revive};
use crate::content::TICK_RATE;
use crate::mode::{Effects, Seat};
use crate::progression::moveset::USE_REACH;

pub(crate) const REVIVE_TICKS: u32 = TICK_RATE * 3 / 2;
/// How long a ping is shown.
pub(crate) const PING_TICKS: u32 = 6 * TICK_RATE;
/// The minimum time between one player's pings.
const PING_INTERVAL_TICKS: u32 = TICK_RATE;
/// The percentage of maximum health with which a hero is revived.
const REVIVE_HEALTH_PERCENT: i32 = 40;

/// Returns the other heroes of a hero's team, in seat order.
pub(crate) fn teammates<'a>(heroes: &'a [Hero], hero: &'a Hero) -> impl Iterator<Item = &'a Hero> + Clone {
    heroes.iter().filter(move |other| other.team == hero.team && other.seat != hero.seat)
}

/// Returns the hero whose view a player sees: the spectated hero, or else their own.
pub(crate) fn viewpoint<'a>(heroes: &'a [Hero], hero: &'a Hero) -> &'a Hero {
    if let HeroState::Spectating(spectated) = hero.state { &heroes[spectated.index()] } else { hero }
}

/// Advances the revive that `reviver` is performing, if any. It is cancelled if the two move too far apart, if the
/// reviver is downed or out of the run, or if the target is no longer downed.
pub(crate) fn advance_revive(heroes: &mut [Hero], reviver: Seat, now: u32, effects: &mut Effects) {
    let Some(Revive { target, channel }) = heroes[reviver.index()].reviving else { return };
    let Ok([reviver, target]) = heroes.get_disjoint_mut([reviver.index(), target.index()]) else { return };
    let is_near = reviver.depth == target.depth && reviver.body.position.within(target.body.position, 2 * USE_REACH);
    if !(reviver.is_up() && target.is_downed() && !target.vitals.is_crushed && is_near) {
        reviver.reviving = None;
    } else if channel.has_lasted(REVIVE_TICKS, now, reviver.client_tick) {
        reviver.reviving = None;
        target.stand_up(REVIVE_HEALTH_PERCENT, now);
        target.notify(format!("{} helped you up.", reviver.player.name), NoticeKind::Revived, None, effects);
        reviver.notify(format!("{} is up again.", target.player.name), NoticeKind::Revived, None, effects);
    }
}

/// Returns the earliest revive of `target` that is still in progress.
pub(crate) fn revive_of(heroes: &[Hero], target: Seat) -> Option<Channel> {
    let revives = heroes.iter().filter_map(|hero| hero.reviving).filter(|revive| revive.target == target);
    revives.map(|revive| revive.channel).min_by_key(|channel| channel.since)
}

/// Sends a ping to the hero's team, unless its last ping was too recent.
pub(crate) fn ping(heroes: &mut [Hero], seat: Seat, kind: PingKind, now: u32, effects: &mut Effects) {
    let hero = &mut heroes[seat.index()];
    if hero.player.ping.is_some_and(|last| now < last.since + PING_INTERVAL_TICKS) {
        return;
    }
    let ping = Ping { kind, at: hero.body.position.tile() };
    hero.player.ping = Some(LastPing { ping, depth: hero.depth, since: now });
    let hero = &heroes[seat.index()];
    let text = format!("{}: {}", hero.player.name, kind.text());
    for recipient in teammates(heroes, hero).chain([hero]) {
        recipient.notify(&text, NoticeKind::Ping, None, effects);
    }
}

/// Sends a hero's teammates a notice made of the hero's name followed by `news`, such as "is down!".
pub(crate) fn notify_teammates(heroes: &[Hero], seat: Seat, news: &str, kind: NoticeKind, effects: &mut Effects) {
    let hero = &heroes[seat.index()];
    for mate in teammates(heroes, hero) {
        mate.notify(format!("{} {news}", hero.player.name), kind, None, effects);
    }
}
