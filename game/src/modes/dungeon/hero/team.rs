//! Team play: reviving, pings, spectating, and sharing hits and kill rewards.

use protocol::{NoticeKind, Ping, PingKind, Pose, SIGHT_RANGE};

use super::{Hero, HeroState, LastPing};
use crate::content::TICK_RATE;
use crate::core::entities::set_pose;
use crate::mode::{Effect, Effects, Seat};
use crate::modes::dungeon::combat::damage::DamageEvent;
use crate::modes::dungeon::view::fog_of_war::FogOfWar;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::setup::Rules;
use crate::progression::character::USE_REACH;
use crate::progression::stats::Stat;

pub(crate) const REVIVE_TICKS: u32 = TICK_RATE * 3 / 2;
pub(crate) const PING_TICKS: u32 = 6 * TICK_RATE;
/// The percentage of maximum health with which a hero is revived.
const REVIVE_HEALTH_PERCENT: i32 = 40;
const REVIVE_IFRAME_TICKS: u32 = TICK_RATE;

/// Returns the other heroes of a hero's team, in seat order.
pub(crate) fn teammates<'a>(heroes: &'a [Hero], hero: &'a Hero) -> impl Iterator<Item = &'a Hero> + Clone {
    heroes.iter().filter(move |other| other.team == hero.team && other.seat != hero.seat)
}

/// Returns the hero whose view a player sees: the spectated hero, or else their own.
pub(crate) fn viewpoint<'a>(heroes: &'a [Hero], hero: &'a Hero) -> &'a Hero {
    if let HeroState::Spectating(spectated) = hero.state { &heroes[spectated.index()] } else { hero }
}

/// Advances the revive that `reviver` is performing, if any. It is cancelled if the two move out of reach.
pub(crate) fn revive(heroes: &mut [Hero], reviver: Seat, now: u32, effects: &mut Effects) {
    let Some((target, since)) = heroes[reviver.index()].reviving else { return };
    let Ok([reviver, target]) = heroes.get_disjoint_mut([reviver.index(), target.index()]) else { return };
    let is_near = reviver.depth == target.depth && reviver.body.position.within(target.body.position, 2 * USE_REACH);
    if !(reviver.is_up() && target.is_downed() && is_near) {
        reviver.reviving = None;
    } else if now >= since + REVIVE_TICKS && reviver.client_tick >= reviver.reviving_since_client_tick + REVIVE_TICKS {
        reviver.reviving = None;
        stand_up(target, REVIVE_HEALTH_PERCENT, now);
        target.notify(format!("{} helped you up.", reviver.name), NoticeKind::Revived, None, effects);
        reviver.notify(format!("{} is up again.", target.name), NoticeKind::Revived, None, effects);
    }
}

/// Puts a downed hero back on its feet with `percent` of its maximum health.
pub(crate) fn stand_up(hero: &mut Hero, percent: i32, now: u32) {
    (hero.downed_since, hero.killer, hero.health) = (None, None, (hero.stats[Stat::Hp] * percent / 100).max(1));
    hero.invulnerable_until = now + REVIVE_IFRAME_TICKS;
    hero.thing.archetype = hero.archetypes.0;
    set_pose(&mut hero.thing, Pose::Idle, now);
}

/// Returns the tick on which the earliest ongoing revive of `target` began.
pub(crate) fn revive_started_at(heroes: &[Hero], target: Seat) -> Option<u32> {
    heroes.iter().filter_map(|hero| hero.reviving).filter(|&(whom, _)| whom == target).map(|(_, since)| since).min()
}

/// Sends a ping to the hero's team. Pings are rate limited to one per second.
pub(crate) fn ping(heroes: &mut [Hero], seat: Seat, kind: PingKind, now: u32, effects: &mut Effects) {
    let hero = &mut heroes[seat.index()];
    if hero.ping.is_none_or(|last| now >= last.since + TICK_RATE) {
        let ping = Ping { kind, at: hero.body.position.tile() };
        hero.ping = Some(LastPing { ping, depth: hero.depth, since: now });
        let hero = &heroes[seat.index()];
        let text = format!("{}: {}", hero.name, kind.text());
        teammates(heroes, hero)
            .chain([hero])
            .for_each(|recipient| recipient.notify(&text, NoticeKind::Ping, None, effects));
    }
}

pub(crate) fn notify_teammates(heroes: &[Hero], seat: Seat, news: &str, kind: NoticeKind, effects: &mut Effects) {
    let hero = &heroes[seat.index()];
    teammates(heroes, hero).for_each(|mate| mate.notify(format!("{} {news}", hero.name), kind, None, effects));
}

/// Switches a dead hero's player to the next teammate who is still playing, or releases them if they cannot spectate.
pub(crate) fn spectate_next(heroes: &mut [Hero], seat: Seat, effects: &mut Effects) {
    let hero = &heroes[seat.index()];
    // Nothing is at stake in the arena, so rivals can be spectated too.
    let others = heroes.iter().filter(|other| other.team == hero.team || hero.contest.is_some());
    let playing = others.filter(|other| other.is_playing()).map(|other| other.seat);
    let next = playing.clone().find(|&mate| mate > viewpoint(heroes, hero).seat).or(playing.min());
    match next.filter(|_| can_spectate(heroes, hero)) {
        Some(next) => heroes[seat.index()].state = HeroState::Spectating(next),
        None => release(&mut heroes[seat.index()], effects),
    }
}

/// Returns whether a hero's player can spectate. Spectating ends once only bots are left.
pub(crate) fn can_spectate(heroes: &[Hero], hero: &Hero) -> bool {
    let has_other_players = heroes.iter().any(|other| !other.is_bot && other.is_present() && other.seat != hero.seat);
    has_other_players && hero.is_dead() && !hero.is_bot && hero.disconnected_since.is_none()
}

pub(crate) fn release(hero: &mut Hero, effects: &mut Effects) {
    hero.state = HeroState::Gone;
    // An arena match releases its players itself, once their results are committed.
    effects.extend(hero.contest.is_none().then_some((hero.seat, Effect::Release)));
}

/// Sends a hit to every player who can see or hear it. A kill's reward is not split: each teammate in range gets all of
/// it.
pub(crate) fn broadcast_hit(
    heroes: &mut [Hero],
    hit: &DamageEvent,
    level: &Level,
    rules: &Rules,
    now: u32,
    effects: &mut Effects,
) {
    let attacker = hit.attacker.map(|seat| (seat, heroes[seat.index()].team));
    for index in 0..heroes.len() {
        let viewpoint_hero = viewpoint(heroes, &heroes[index]);
        if viewpoint_hero.depth != hit.depth || !viewpoint_hero.body.position.within(hit.at, SIGHT_RANGE) {
            continue;
        }
        let is_hidden = FogOfWar::for_hero(viewpoint_hero, level, rules).is_some_and(|fog| fog.hides_point(hit.at));
        let hero = &mut heroes[index];
        if hero.thing.id == hit.target {
            hero.make_noise(now);
        }
        if !is_hidden {
            hero.send_event(hit.to_event(hero.seat), effects);
        }
        if hero.is_playing() && attacker.is_some_and(|(seat, team)| seat != hero.seat && team == hero.team) {
            hero.grant_reward(hit.reward, &rules.content, effects);
        }
    }
}
