//! Team play: reviving, pings, spectating, and sharing hits and kill rewards.

use protocol::{Ping, Pose, SIGHT_RANGE, Signal};

use super::fight::Hit;
use super::fog_of_war::FogOfWar;
use super::hero::{Hero, LastPing, Presence};
use super::level::Level;
use super::rules::Rules;
use crate::cast::hold_pose;
use crate::character::USE_REACH;
use crate::content::TICK_RATE;
use crate::mode::{Effect, Effects, Seat};
use crate::stats::Stat;

pub(super) const HELP_TICKS: u32 = TICK_RATE * 3 / 2;
pub(super) const PING_TICKS: u32 = 6 * TICK_RATE;
/// The percentage of maximum health with which a hero is revived.
const RECOVERY_PERCENT: i32 = 40;
const RECOVERY_TICKS: u32 = TICK_RATE;

/// Returns the other heroes of a hero's team, in seat order.
pub(super) fn mates<'a>(heroes: &'a [Hero], of: &'a Hero) -> impl Iterator<Item = &'a Hero> + Clone {
    heroes.iter().filter(move |other| other.team == of.team && other.seat != of.seat)
}

/// Returns the hero whose view a player sees: the spectated hero, or else their own.
pub(super) fn eye<'a>(heroes: &'a [Hero], hero: &'a Hero) -> &'a Hero {
    if let Presence::Watching(watched) = hero.presence { &heroes[watched.index()] } else { hero }
}

/// Advances the revive that `reviver` is performing, if any. It is cancelled if the two move out of reach.
pub(super) fn help(heroes: &mut [Hero], helper: Seat, now: u32, effects: &mut Effects) {
    let Some((patient, since)) = heroes[helper.index()].helping else { return };
    let Ok([helper, patient]) = heroes.get_disjoint_mut([helper.index(), patient.index()]) else { return };
    let is_near = helper.depth == patient.depth && helper.body.position.within(patient.body.position, 2 * USE_REACH);
    if !(helper.is_up() && patient.is_downed() && is_near) {
        helper.helping = None;
    } else if now >= since + HELP_TICKS && helper.seen >= helper.helping_since_seen + HELP_TICKS {
        helper.helping = None;
        get_up(patient, RECOVERY_PERCENT, now);
        patient.notify(format!("{} helped you up.", helper.name), "revive", None, effects);
        helper.notify(format!("{} is up again.", patient.name), "revive", None, effects);
    }
}

/// Puts a downed hero back on its feet with `percent` of its maximum health.
pub(super) fn get_up(hero: &mut Hero, percent: i32, now: u32) {
    (hero.downed, hero.killer, hero.health) = (None, None, (hero.stats[Stat::Hp] * percent / 100).max(1));
    hero.untouchable_until = now + RECOVERY_TICKS;
    hero.thing.figure = hero.figures.0;
    hold_pose(&mut hero.thing, Pose::Idle, now);
}

/// Returns the tick on which the earliest ongoing revive of `target` began.
pub(super) fn helped_since(heroes: &[Hero], patient: Seat) -> Option<u32> {
    heroes.iter().filter_map(|hero| hero.helping).filter(|&(whom, _)| whom == patient).map(|(_, since)| since).min()
}

/// Sends a ping to the hero's team. Pings are rate limited to one per second.
pub(super) fn ping(heroes: &mut [Hero], seat: Seat, signal: Signal, now: u32, effects: &mut Effects) {
    let hero = &mut heroes[seat.index()];
    if hero.ping.is_none_or(|last| now >= last.since + TICK_RATE) {
        let ping = Ping { signal, at: hero.body.position.tile() };
        hero.ping = Some(LastPing { ping, depth: hero.depth, since: now });
        let hero = &heroes[seat.index()];
        let text = format!("{}: {}", hero.name, signal.words());
        mates(heroes, hero).chain([hero]).for_each(|hearer| hearer.notify(&text, "ping", None, effects));
    }
}

pub(super) fn tell_mates(heroes: &[Hero], seat: Seat, news: &str, sound: &str, effects: &mut Effects) {
    let hero = &heroes[seat.index()];
    mates(heroes, hero).for_each(|mate| mate.notify(format!("{} {news}", hero.name), sound, None, effects));
}

/// Switches a dead hero's player to the next teammate who is still playing, or releases them if they cannot spectate.
pub(super) fn watch_next(heroes: &mut [Hero], seat: Seat, effects: &mut Effects) {
    let hero = &heroes[seat.index()];
    // Nothing is at stake in the arena, so rivals can be spectated too.
    let others = heroes.iter().filter(|other| other.team == hero.team || hero.contest.is_some());
    let inside = others.filter(|other| other.is_inside()).map(|other| other.seat);
    let next = inside.clone().find(|&mate| mate > eye(heroes, hero).seat).or(inside.min());
    match next.filter(|_| can_watch(heroes, hero)) {
        Some(next) => heroes[seat.index()].presence = Presence::Watching(next),
        None => release(&mut heroes[seat.index()], effects),
    }
}

/// Returns whether a hero's player can spectate. Spectating ends once only bots are left.
pub(super) fn can_watch(heroes: &[Hero], hero: &Hero) -> bool {
    let goes_on = heroes.iter().any(|other| !other.is_bot && other.is_present() && other.seat != hero.seat);
    goes_on && hero.is_dead() && !hero.is_bot && hero.abandoned_since.is_none()
}

pub(super) fn release(hero: &mut Hero, effects: &mut Effects) {
    hero.presence = Presence::Gone;
    // An arena match releases its players itself, once their results are committed.
    effects.extend(hero.contest.is_none().then_some((hero.seat, Effect::Release)));
}

/// Sends a hit to every player who can see or hear it. A kill's reward is not split: each teammate in range gets all of
/// it.
pub(super) fn witness(heroes: &mut [Hero], hit: &Hit, level: &Level, rules: &Rules, now: u32, effects: &mut Effects) {
    let striker = hit.by.map(|seat| (seat, heroes[seat.index()].team));
    for index in 0..heroes.len() {
        let eye = eye(heroes, &heroes[index]);
        if eye.depth != hit.depth || !eye.body.position.within(hit.at, SIGHT_RANGE) {
            continue;
        }
        let is_hidden = FogOfWar::round(eye, level, rules).is_some_and(|fog| fog.hides_spot(hit.at));
        let hero = &mut heroes[index];
        if hero.thing.id == hit.target {
            hero.make_noise(now);
        }
        if !is_hidden {
            hero.cue(hit.cue(hero.seat), effects);
        }
        if hero.is_inside() && striker.is_some_and(|(seat, team)| seat != hero.seat && team == hero.team) {
            hero.earn(hit.earnings, &rules.content, effects);
        }
    }
}
