//! Tests that every quest, line, trophy and upgrade can be reached, and of how lines are chosen.
//!
//! `modes/dungeon/tests/run/quests.rs` meets each goal in a dungeon, and the store's tests play the story through.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use protocol::QuestStage;

use super::benefits::missing_prerequisite;
use super::last_run::LastRun;
use super::*;
use crate::content::{Condition, Content, Counter, Goal, ItemTag, PortalTier, RunTag, TrophyGoal};
use crate::progression::character::MAX_LEVEL;
use crate::progression::codex::CodexSubject;
use crate::progression::portal::places_for;

static CONTENT: LazyLock<Content> = LazyLock::new(|| Content::embedded().unwrap());

fn at_max_level() -> Progress {
    Progress { class: "warden".into(), counters: [(Counter::Level, MAX_LEVEL.into())].into(), ..Progress::default() }
}

/// Finishes a quest and all that must come before it.
fn finish(id: &str, progress: &mut Progress) {
    finish_earlier(id, progress);
    progress.add_award(AwardKind::Quest, id);
}

fn finish_earlier(id: &str, progress: &mut Progress) {
    for earlier in &CONTENT.campaign.quest(id).unwrap().after {
        finish(earlier, progress);
    }
}

/// Returns the most that a counter can reach under the content's rules.
fn ceiling(counter: Counter) -> u32 {
    let (content, campaign) = (&*CONTENT, &CONTENT.campaign);
    let most = match counter {
        Counter::Level => MAX_LEVEL.into(),
        Counter::Bestiary => content.enemies.keys().filter(|id| !biomes_with(id).is_empty()).count(),
        Counter::Uniques => {
            let can_drop = |boss: &Option<String>| boss.as_ref().is_none_or(|id| !biomes_with(id).is_empty());
            content.uniques.values().filter(|unique| unique.weight > 0 && can_drop(&unique.boss)).count()
        }
        Counter::SetPieces => {
            let pieces = |set| content.uniques.values().filter(move |it| it.set.as_ref() == Some(set));
            let slots = |set| pieces(set).map(|it| it.slot as u8).collect::<BTreeSet<_>>().len();
            content.sets.keys().map(slots).max().unwrap()
        }
        Counter::MostVows => content.vows().count(),
        Counter::Upgrades => campaign.upgrades.len(),
        Counter::Quests => campaign.quests.len(),
        Counter::Seals => campaign.quests.iter().filter(|quest| matches!(quest.goal, Goal::Seal { .. })).count(),
        Counter::HighestFloor => 10 * content.tower.hall.len(),
        _ => return u32::MAX,
    };
    most as u32
}

/// Returns the biomes that have the enemy, boss, hunter or trap `id`.
fn biomes_with(id: &str) -> Vec<&'static str> {
    let biomes = CONTENT.biomes.iter().filter(|(_, (biome, _))| {
        let optional = [&biome.second_boss, &biome.hunter, &biome.mimic].into_iter().flatten();
        [&biome.boss, &biome.hazard, &biome.trap].into_iter().chain(optional).any(|it| it == id)
            || biome.enemies.get(id) > Some(&0)
    });
    biomes.map(|(id, _)| id.as_str()).collect()
}

/// Returns each portal with each biome that it can lead to.
fn destinations() -> impl Iterator<Item = (&'static PortalTier, &'static str)> {
    CONTENT.portals.iter().flat_map(|portal| {
        let biomes = portal.biome.as_deref().map_or_else(|| CONTENT.daily_biomes().collect(), |only| vec![only]);
        biomes.into_iter().map(move |biome| (portal, biome))
    })
}

#[test]
fn every_quest_comes_up_and_can_be_done_alone_on_any_day() {
    for quest in &CONTENT.campaign.quests {
        let mut progress = at_max_level();
        finish_earlier(&quest.id, &mut progress);
        assert!(matches!(quests::stage(quest, &progress, &CONTENT), Some(QuestStage::Offered | QuestStage::Active)));
        progress.accepted.insert(quest.id.clone(), 0);
        if let Goal::Counter(counter) = quest.goal {
            assert!(u32::from(quest.count) <= ceiling(counter), "{}", quest.id);
            continue;
        }
        for day in 0..10 {
            let places = places_for(&progress, day * 24 * 60 * 60, &CONTENT);
            let can_advance = |(portal, biome): (&PortalTier, &str)| {
                let has_enemy = if let Goal::Kill(id) = &quest.goal { biomes_with(id).contains(&biome) } else { true };
                progress.is_past(portal.after.as_ref())
                    && !CONTENT.rulesets[&portal.rulesets[0]].rivals
                    && (portal.biome.is_some() || places.iter().any(|place| place.biome == biome))
                    && quests::run_goals(&progress, portal, biome, &CONTENT).iter().any(|it| it.goal == quest.goal)
                    && has_enemy
            };
            assert!(destinations().any(can_advance), "{} on day {day}", quest.id);
        }
    }
}

/// Returns the least progress with which a line's condition holds after a run to this destination, if any.
fn progress_for(when: &Condition, portal: &PortalTier, biome: &str) -> Option<Progress> {
    let mut progress = at_max_level();
    progress.class = when.class.clone().unwrap_or(progress.class);
    for id in when.after.iter().chain(portal.after.as_ref().filter(|_| when.is_about_last_run())) {
        finish(id, &mut progress);
    }
    if let Some(id) = &when.during {
        finish_earlier(id, &mut progress);
        progress.accepted.insert(id.clone(), 0);
    }
    when.upgrade.iter().for_each(|id| progress.add_award(AwardKind::Upgrade, id));
    for (&counter, &least) in &when.counter {
        (least <= ceiling(counter)).then(|| raise(counter, least, &mut progress))?;
    }
    let is_here = |id: &String| biomes_with(id).contains(&biome);
    let is_death = [RunTag::Died, RunTag::Timeout, RunTag::CaveIn, RunTag::Rival, RunTag::GaveUp];
    let has_died = when.killer.is_some() || when.lost.is_some() || when.run.is_some_and(|it| is_death.contains(&it));
    let has_extracted = when.found.is_some() || when.run.is_some_and(|it| !is_death.contains(&it));
    let has_rivals = portal.rulesets.iter().any(|id| CONTENT.rulesets[id].rivals);
    let is_possible = when.killer.iter().chain(&when.first_boss).all(is_here)
        && !(has_died && has_extracted)
        && (has_rivals || when.run != Some(RunTag::Rival));
    let named = |tag: Option<ItemTag>| tag.map(|tag| (tag, "Mace".into())).into_iter().collect();
    progress.last_run = Some(LastRun {
        portal: portal.id.clone(),
        biome: biome.into(),
        tags: when.run.into_iter().collect(),
        killer_name: "Rattler".into(),
        killer: when.killer.clone(),
        first_bosses: when.first_boss.iter().cloned().collect(),
        found: named(when.found),
        lost: named(when.lost),
    });
    (is_possible && dialogue::fits(when, &progress, &CONTENT)).then_some(progress)
}

/// Raises a counter to `least` by adding what it counts.
fn raise(counter: Counter, least: u32, progress: &mut Progress) {
    let content = &*CONTENT;
    for step in 0.. {
        if progress.counter(counter, content) >= least {
            return;
        }
        let mut meet = |subject, mut ids: Vec<&String>| {
            *progress.encounters.entry((subject, ids.swap_remove(step % ids.len()).clone())).or_default() += 1;
        };
        match counter {
            Counter::Bosses => meet(CodexSubject::Enemy, content.bosses.keys().collect()),
            Counter::Hunters => meet(CodexSubject::Enemy, content.hunters.keys().collect()),
            Counter::Bestiary => meet(CodexSubject::Enemy, content.enemies.keys().collect()),
            Counter::Uniques => meet(CodexSubject::Unique, content.uniques.keys().collect()),
            Counter::Upgrades => progress.add_award(AwardKind::Upgrade, &step.to_string()),
            Counter::DailyRuns => progress.add_award(AwardKind::Daily, &step.to_string()),
            Counter::Quests | Counter::Seals => finish(&content.campaign.quests[step].id, progress),
            _ => progress.raise(counter, least),
        }
    }
}

#[test]
fn every_line_has_a_moment_at_which_its_keeper_says_it_before_repeating_any() {
    let mut unreachable = Vec::new();
    for (id, line) in &CONTENT.campaign.dialogue {
        let Some(mut progress) = destinations().find_map(|(portal, biome)| progress_for(&line.when, portal, biome))
        else {
            unreachable.push(id.as_str());
            continue;
        };
        assert!(!dialogue::text(line, &progress).contains(['{', '}']), "{id}");
        while !progress.heard.contains_key(id) {
            let (next, _) = dialogue::choose(&line.keeper, &progress, &CONTENT).unwrap();
            assert!(!progress.heard.contains_key(next), "{next} was repeated while {id} was fresh");
            assert!(dialogue::mark_heard(next, &mut progress, &CONTENT));
        }
    }
    assert_eq!(unreachable, [""; 0]);
}

#[test]
fn a_keeper_speaks_of_the_last_run_first_and_repeats_the_oldest_line_when_none_is_fresh() {
    let (_, line) = CONTENT.campaign.dialogue.iter().find(|(_, line)| line.when.killer.is_some()).unwrap();
    let mut progress = destinations().find_map(|(portal, biome)| progress_for(&line.when, portal, biome)).unwrap();
    let mut order: Vec<&String> = Vec::new();
    loop {
        let (id, chosen) = dialogue::choose(&line.keeper, &progress, &CONTENT).unwrap();
        assert!(!order.is_empty() || chosen.when.killer == line.when.killer);
        if order.contains(&id) {
            break assert!(order.len() > 1 && id == order[0]);
        }
        dialogue::mark_heard(id, &mut progress, &CONTENT);
        order.push(id);
    }
    assert!(!dialogue::mark_heard(order[0], &mut at_max_level(), &CONTENT));
}

#[test]
fn every_trophy_can_be_earned_and_every_upgrade_built() {
    let mut progress = at_max_level();
    for trophy in &CONTENT.campaign.rewards.trophies {
        match &trophy.needs {
            &TrophyGoal::Counter(counter, target) => {
                assert!(target <= ceiling(counter), "{}", trophy.id);
                raise(counter, target, &mut progress);
            }
            TrophyGoal::Kill(ids) => {
                assert!(ids.iter().all(|id| !biomes_with(id).is_empty()), "{}", trophy.id);
                progress.encounters.extend(ids.iter().map(|id| ((CodexSubject::Enemy, id.clone()), 100)));
            }
            TrophyGoal::Quest(id) => finish(id, &mut progress),
        }
    }
    assert_eq!(awards::earned_trophies(&progress, &CONTENT).len(), CONTENT.campaign.rewards.trophies.len());
    assert_eq!(awards::level_gifts(&CONTENT).count(), usize::from(MAX_LEVEL) - 1);

    let mut progress = at_max_level();
    let upgrades = &CONTENT.campaign.upgrades;
    while let Some((id, _)) = upgrades.iter().find(|(id, upgrade)| {
        !progress.has(AwardKind::Upgrade, id) && missing_prerequisite(upgrade, &progress, &CONTENT).is_none()
    }) {
        progress.add_award(AwardKind::Upgrade, id);
    }
    assert_eq!(progress.counter(Counter::Upgrades, &CONTENT) as usize, upgrades.len());
}
