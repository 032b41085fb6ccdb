//! Validates quests, scenes, dialogue, upgrades, rewards and challenges.

use crate::Content;
use crate::location::{Location, Validation};
use crate::tables::{
    BIOMES, BOSSES, Benefit, CLASSES, Campaign, Condition, DialogueLine, ELITES, ENEMIES, Goal, HUNTERS, PORTALS,
    QUESTS, QuestDef, RunTag, SCENES, TOWN, TRAPS, TrophyGoal, UPGRADES,
};

const MAX_QUESTS: usize = 200;
/// The most that the upgrades of one benefit may add up to, where that is not a percentage.
const MAX_TOTALS: [(Benefit, u32); 7] = [
    (Benefit::Bag, 6),
    (Benefit::Stash, 80),
    (Benefit::Belt, 6),
    (Benefit::Kit, 3),
    (Benefit::Stock, 8),
    (Benefit::Bounties, 3),
    (Benefit::ForgeRolls, 3),
];
const MAX_PERCENT: u32 = 50;

pub fn quests(file: Location, content: &Content) -> Validation {
    let quests = &content.campaign.quests;
    file.require(quests.len() <= MAX_QUESTS, &format!("there are at most {MAX_QUESTS} quests"))?;
    for (index, (at, quest)) in file.key("quest").items(quests).enumerate() {
        let is_earlier = |id: &String| quests[..index].iter().any(|earlier| earlier.id == *id);
        at.key("id").require(!is_earlier(&quest.id), &format!("two quests have the id \"{}\"", quest.id))?;
        for (at, id) in at.key("after").items(&quest.after) {
            at.require(is_earlier(id), &format!("\"{id}\" is not a quest above this one"))?;
        }
        at.key("keeper").require_id(&quest.keeper, &content.town.places, TOWN.path)?;
        at.key("count").require(quest.count > 0, "a count is at least 1")?;
        at.key("thanks").require(!quest.thanks.is_empty(), "a quest has at least one page of thanks")?;
        if let Some(scene) = &quest.scene {
            at.key("scene").require_id(scene, &content.campaign.scenes, SCENES.path)?;
        }
        goal(at.key("goal"), &quest.goal, content)?;
        place(at, quest.biome.as_ref(), quest.portal.as_ref(), content)?;
        at.require(has_open_portal(quest, content), "no portal that is open by then leads to this quest's goal")?;
    }
    Ok(())
}

/// Returns whether a portal that counts for the quest is sure to be open when the quest is.
fn has_open_portal(quest: &QuestDef, content: &Content) -> bool {
    let mut portals = content.portals.iter().filter(|portal| content.portal_counts_for(quest, portal));
    portals.any(|portal| portal.after.as_ref().is_none_or(|id| content.campaign.is_required_for(id, quest)))
}

pub(super) fn goal(at: Location, goal: &Goal, content: &Content) -> Validation {
    match goal {
        Goal::Kill(enemy) => at.require_id(enemy, &content.enemies, ENEMIES.path).map(drop),
        Goal::Hunt { enemy, elite, .. } => {
            enemy.iter().try_for_each(|id| at.require_id(id, &content.enemies, ENEMIES.path).map(drop))?;
            elite.iter().try_for_each(|id| at.require_id(id, &content.elites, ELITES.path).map(drop))
        }
        Goal::Boss(boss) | Goal::Seal { boss, .. } => at.require_id(boss, &content.bosses, BOSSES.path).map(drop),
        Goal::Extract | Goal::Fetch { .. } | Goal::Escort { .. } | Goal::Counter(_) => Ok(()),
    }
}

pub fn bounty_goals(file: Location, content: &Content) -> Validation {
    let bounties = &content.bounties;
    for (at, def) in file.key("goals").items(&bounties.goals) {
        goal(at, def, content)?;
    }
    for (at, bounty) in file.key("daily").items(&bounties.daily).chain(file.key("weekly").items(&bounties.weekly)) {
        let is_defined = !bounty.task.needs_goal() || bounties.goal_for(bounty.task).is_some();
        at.key("task").require(is_defined, "`goals` has no goal of this kind")?;
    }
    Ok(())
}

pub fn portal_gates(file: Location, content: &Content) -> Validation {
    for (at, portal) in file.split_items("portal", &content.portals) {
        quest_id(at.key("after"), portal.after.as_ref(), &content.campaign)?;
        place(at, portal.biome.as_ref(), None, content)?;
    }
    file.require(content.daily_biomes().next().is_some(), "at least one biome must not belong to a portal")
}

pub fn scenes(file: Location, campaign: &Campaign) -> Validation {
    for (at, _, scene) in file.entries(&campaign.scenes) {
        at.key("pages").require(!scene.pages.is_empty(), "a scene has at least one page")?;
    }
    Ok(())
}

pub fn dialogue(file: Location, content: &Content) -> Validation {
    for (at, _, line) in file.entries(&content.campaign.dialogue) {
        at.key("keeper").require_id(&line.keeper, &content.town.places, TOWN.path)?;
        condition(at.key("when"), &line.when, content)?;
        placeholders(at.key("text"), line)?;
    }
    Ok(())
}

fn condition(at: Location, when: &Condition, content: &Content) -> Validation {
    for (key, id) in [("after", &when.after), ("before", &when.before), ("during", &when.during)] {
        quest_id(at.key(key), id.as_ref(), &content.campaign)?;
    }
    if let Some(id) = &when.upgrade {
        at.key("upgrade").require_id(id, &content.campaign.upgrades, UPGRADES.path)?;
    }
    if let Some(id) = &when.class {
        at.key("class").require_id(id, &content.classes, CLASSES.path)?;
    }
    if let Some(id) = &when.first_boss {
        at.key("first_boss").require_id(id, &content.bosses, BOSSES.path)?;
    }
    if let Some(id) = &when.killer {
        let files = [ENEMIES, BOSSES, HUNTERS, TRAPS].map(|file| file.path).join(", ");
        at.key("killer").require(content.killers().any(|(it, _)| it == id), &format!("\"{id}\" is not in {files}"))?;
    }
    place(at, when.biome.as_ref(), when.portal.as_ref(), content)
}

fn placeholders(at: Location, DialogueLine { text, when, .. }: &DialogueLine) -> Validation {
    let has_killer = when.killer.is_some() || matches!(when.run, Some(RunTag::Died | RunTag::Rival));
    at.require(has_killer || !text.contains("{killer}"), "{killer} needs a condition about a death")?;
    at.require(when.found.or(when.lost).is_some() || !text.contains("{item}"), "{item} needs `found` or `lost`")
}

pub fn upgrades(file: Location, content: &Content) -> Validation {
    let upgrades = &content.campaign.upgrades;
    for (at, _, upgrade) in file.entries(upgrades) {
        if let Some(id) = &upgrade.after {
            let earlier = at.key("after").require_id(id, upgrades, UPGRADES.path)?;
            at.key("after").require(earlier.price < upgrade.price, "an upgrade costs more than the one before it")?;
        }
        let alike = upgrades.values().filter(|other| other.gives == upgrade.gives);
        let total: u32 = alike.map(|other| u32::from(other.amount)).sum();
        let max = MAX_TOTALS.iter().find(|(benefit, _)| *benefit == upgrade.gives).map_or(MAX_PERCENT, |it| it.1);
        at.key("amount").require(total <= max, &format!("the amounts of this benefit add up to {max} at most"))?;
    }
    Ok(())
}

pub fn rewards(file: Location, content: &Content) -> Validation {
    let rewards = &content.campaign.rewards;
    for (at, trophy) in file.key("trophies").items(&rewards.trophies) {
        let is_unique = rewards.trophies.iter().filter(|other| other.id == trophy.id).count() == 1;
        at.key("id").require(is_unique, &format!("two trophies have the id \"{}\"", trophy.id))?;
        at.key("medal").require(usize::from(trophy.medal) < rewards.medals.len(), "there is no such medal")?;
        let at = at.key("needs");
        match &trophy.needs {
            TrophyGoal::Counter(_, target) => at.require(*target > 0, "a target is at least 1")?,
            TrophyGoal::Quest(id) => quest_id(at, Some(id), &content.campaign)?,
            TrophyGoal::Kill(ids) => {
                at.require(!ids.is_empty(), "a trophy needs at least one kill")?;
                for id in ids.iter().filter(|id| !content.hunters.contains_key(*id)) {
                    at.require_id(id, &content.bosses, BOSSES.path)?;
                }
            }
        }
    }
    Ok(())
}

pub fn challenges(file: Location, content: &Content) -> Validation {
    let challenges = &content.campaign.challenges;
    quest_id(file.key("after"), challenges.after.as_ref(), &content.campaign)?;
    let at = file.key("daily");
    place(at, None, Some(&challenges.daily.portal), content)?;
    let ruleset = content.portal(&challenges.daily.portal).map(|portal| &content.rulesets[&portal.rulesets[0]]);
    at.key("portal").require(ruleset.is_some_and(|it| !it.rivals), "the portal's first ruleset must have no rivals")?;
    at.key("death_percent").require(challenges.daily.death_percent <= 100, "a percentage is at most 100")
}

fn quest_id(at: Location, id: Option<&String>, campaign: &Campaign) -> Validation {
    match id {
        Some(id) if campaign.quest(id).is_none() => Err(at.error(format!("\"{id}\" is not in {}", QUESTS.path))),
        _ => Ok(()),
    }
}

fn place(at: Location, biome: Option<&String>, portal: Option<&String>, content: &Content) -> Validation {
    if let Some(id) = biome {
        at.key("biome").require_id(id, &content.biomes, BIOMES.path)?;
    }
    match portal {
        Some(id) if content.portal(id).is_none() => {
            Err(at.key("portal").error(format!("\"{id}\" is not in {}", PORTALS.path)))
        }
        _ => Ok(()),
    }
}
