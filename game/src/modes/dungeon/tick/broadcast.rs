//! Sends a tick's hits and announcements to the players near them, and shares kill rewards with teammates.

use protocol::{Rarity, SIGHT_RANGE};

use crate::mode::Effects;
use crate::modes::dungeon::combat::context::DamageEvent;
use crate::modes::dungeon::hero::team;
use crate::modes::dungeon::view::fog_of_war::FogOfWar;
use crate::modes::dungeon::world::World;

pub(crate) fn send_hits_and_share_rewards(world: &mut World, hits: &[DamageEvent], effects: &mut Effects) {
    for hit in hits {
        send_hit_and_share_reward(world, hit, effects);
    }
}

/// Sends a hit to every player who can see or hear it, and makes a hero who was hit audible to rivals. If the hit
/// killed, each of the attacker's teammates in range gets the full reward.
fn send_hit_and_share_reward(
    World { rules, sim, levels, heroes, .. }: &mut World,
    hit: &DamageEvent,
    effects: &mut Effects,
) {
    let level = &levels[usize::from(hit.depth)];
    let attacking_team = hit.attacker.map(|seat| heroes[seat.index()].team);
    for index in 0..heroes.len() {
        let viewpoint = team::viewpoint(heroes, &heroes[index]);
        if viewpoint.depth != hit.depth || !viewpoint.body.position.within(hit.at, SIGHT_RANGE) {
            continue;
        }
        let is_hidden = FogOfWar::for_hero(viewpoint, level, rules).is_some_and(|fog| fog.hides_point(hit.at));
        let hero = &mut heroes[index];
        if hero.thing.id == hit.target {
            hero.pvp.make_noise(sim.now);
        }
        if !is_hidden {
            hero.send_event(hit.to_event(hero.seat), effects);
        }
        if hero.is_playing() && attacking_team == Some(hero.team) && hit.attacker != Some(hero.seat) {
            hero.grant_reward(hit.reward, &rules.content, effects);
        }
    }
}

/// Sends each level's announcements to the heroes in range of them.
pub(crate) fn send_announcements(world: &World, effects: &mut Effects) {
    for hero in &world.heroes {
        for announcement in &world.level_of(hero).announcements {
            if hero.body.position.within(announcement.at, SIGHT_RANGE) {
                hero.notify(&announcement.text, announcement.kind, Some(Rarity::Epic), effects);
            }
        }
    }
}
