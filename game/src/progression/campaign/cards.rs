//! Words a character's progress for display: the campaign's part of the profile, and the journal.

use protocol::{
    CampaignCard, Gauge, Journal, KeeperLine, MilestoneCard, QuestCard, QuestStage, Scene, ScenePage, SceneryProp,
    ThingId, Tile, TownScenery, UpgradeCard, VowCard,
};

use super::awards::{self, reward_card};
use super::dialogue::{self, with_name};
use super::progress::{AwardKind, Progress};
use super::{benefits, quests};
use crate::content::{self, Content, Counter, Goal, PROLOGUE_SCENE, QuestDef, TownProp};
use crate::progression::bounty::describe_reward;
use crate::progression::character::unlocks;
use crate::progression::daily::DailyRun;

/// Builds the campaign's part of a profile. `daily` is today's daily run.
pub fn campaign(progress: &Progress, daily: &DailyRun, content: &Content) -> CampaignCard {
    let has_challenges = progress.is_past(content.campaign.challenges.after.as_ref());
    let vows = content.vows().filter(|_| has_challenges).map(|(id, vow)| VowCard {
        id: id.clone(),
        name: vow.name.clone(),
        text: vow.text.clone(),
        pay_percent: vow.pay.unwrap_or(0),
    });
    let open = quests::open(progress, content).into_iter();
    CampaignCard {
        quests: open.map(|(quest, stage)| quest_card(quest, stage, progress, content)).collect(),
        lines: content.town.places.keys().filter_map(|keeper| keeper_line(keeper, progress, content)).collect(),
        scenery: scenery(progress, content),
        upgrades: upgrade_cards(progress, content),
        vows: vows.collect(),
        daily: has_challenges.then(|| daily.card(progress.has(AwardKind::Daily, &daily.day.to_string()), content)),
        unclaimed: awards::unclaimed(progress, content).into_iter().map(|it| reward_card(it.reward)).collect(),
        prologue: scene(PROLOGUE_SCENE, progress, content).filter(|_| progress.counter(Counter::Runs, content) == 0),
    }
}

/// Builds the journal, without the server's records.
pub fn journal(progress: &Progress, content: &Content) -> Journal {
    let scenes = finished(progress, content).filter_map(|quest| quest.scene.as_deref());
    let class = content.class(&progress.class);
    let reached = progress.counter(Counter::Level, content);
    let levels = awards::level_gifts(content).map(|(level, reward)| MilestoneCard {
        name: format!("Level {level}"),
        text: unlocks(class, level - 1, level).into_iter().next().unwrap_or_else(|| "You grow stronger".into()),
        art: describe_reward(reward).0.into(),
        progress: Gauge::new(reached.min(level.into()), level.into()),
        reward: reward_card(reward),
        is_claimed: progress.has(AwardKind::Level, &level.to_string()),
    });
    let rewards = &content.campaign.rewards;
    let trophies = rewards.trophies.iter().map(|trophy| MilestoneCard {
        name: trophy.name.clone(),
        text: trophy.text.clone(),
        art: rewards.medals[usize::from(trophy.medal)].art.clone(),
        progress: awards::trophy_progress(trophy, progress, content),
        reward: reward_card(awards::trophy_reward(trophy, content)),
        is_claimed: progress.has(AwardKind::Trophy, &trophy.id),
    });
    Journal {
        scenes: [PROLOGUE_SCENE].into_iter().chain(scenes).filter_map(|id| scene(id, progress, content)).collect(),
        levels: levels.collect(),
        trophies: trophies.collect(),
        ..Journal::default()
    }
}

fn finished<'a>(progress: &Progress, content: &'a Content) -> impl Iterator<Item = &'a QuestDef> {
    content.campaign.quests.iter().filter(|quest| progress.has(AwardKind::Quest, &quest.id))
}

/// Returns the thing of one of the town's places. The town spawns them first, in the order of their ids.
fn keeper_thing(id: &str, content: &Content) -> ThingId {
    ThingId(content.town.places.keys().take_while(|other| *other != id).count() as u16)
}

fn keeper_line(keeper: &str, progress: &Progress, content: &Content) -> Option<KeeperLine> {
    let (id, line) = dialogue::choose(keeper, progress, content)?;
    Some(KeeperLine {
        id: id.clone(),
        keeper: keeper_thing(keeper, content),
        text: dialogue::text(line, progress),
        is_fresh: !progress.heard.contains_key(id),
        is_reaction: line.when.is_about_last_run(),
    })
}

fn quest_card(quest: &QuestDef, stage: QuestStage, progress: &Progress, content: &Content) -> QuestCard {
    let keeper = &content.town.places[&quest.keeper];
    let is_done = stage == QuestStage::Done;
    let is_in_dungeon = stage == QuestStage::Active && !matches!(quest.goal, Goal::Counter(_));
    let portals = content.portals.iter().filter(|portal| is_in_dungeon && content.portal_counts_for(quest, portal));
    let (next_step, directions) = match stage {
        QuestStage::NeedsLevel => {
            (format!("Reach level {}", quest.level), format!("The {} will have work for you then.", keeper.name))
        }
        QuestStage::Offered => (format!("See the {}", keeper.name), "A gold mark shows who has work.".into()),
        QuestStage::Active => {
            (quest.task.clone(), if is_in_dungeon { directions(quest, content) } else { String::new() })
        }
        QuestStage::Done => (format!("Tell the {}", keeper.name), "It is done, and your reward waits.".into()),
    };
    let pages = if is_done { &quest.thanks } else { &quest.offer };
    QuestCard {
        id: quest.id.clone(),
        name: quest.name.clone(),
        is_main: quest.is_main,
        stage,
        keeper: keeper_thing(&quest.keeper, content),
        keeper_art: keeper.art.clone(),
        next_step,
        directions,
        progress: quests::amount_done(quest, progress, content),
        place: quest.biome.clone(),
        portals: portals.map(|portal| portal.id.clone()).collect(),
        pages: pages.iter().map(|page| with_name(page, progress)).collect(),
        scene: quest.scene.as_ref().filter(|_| is_done).and_then(|id| scene(id, progress, content)),
        rewards: quest.reward.iter().copied().map(reward_card).collect(),
    }
}

/// Says where an active quest's goal is, such as "The Thornwood, by the Stable portal or a deeper one."
fn directions(quest: &QuestDef, content: &Content) -> String {
    let portals: Vec<_> = content.portals.iter().filter(|portal| content.portal_counts_for(quest, portal)).collect();
    let way = match portals[..] {
        [only] => format!("the {} portal", only.name),
        [first, ..] if quest.portal.is_some() => format!("the {} portal or a deeper one", first.name),
        _ => "any portal".into(),
    };
    let place = quest.biome.as_ref().map_or("Anywhere", |id| &content.biomes[id].0.name);
    format!("{place}, by {way}.")
}

fn scene(id: &str, progress: &Progress, content: &Content) -> Option<Scene> {
    let def = content.campaign.scenes.get(id)?;
    let pages = |pages: &[content::ScenePage]| {
        pages.iter().map(|page| ScenePage { art: page.art.clone(), text: with_name(&page.text, progress) }).collect()
    };
    Some(Scene {
        name: def.name.clone(),
        music: def.music.clone(),
        pages: pages(&def.pages),
        credits: pages(&def.credits),
    })
}

fn scenery(progress: &Progress, content: &Content) -> TownScenery {
    let built = content.campaign.upgrades.iter().filter(|(id, _)| progress.has(AwardKind::Upgrade, id));
    let props = built.map(|(_, it)| &it.prop).chain(finished(progress, content).filter_map(|it| it.prop.as_ref()));
    let card = |TownProp { art, at: [column, row], is_flat, light }: &TownProp| SceneryProp {
        art: art.clone(),
        tile: Tile::new((*column).into(), (*row).into()),
        is_flat: *is_flat,
        glow: light.map(Into::into),
    };
    let ambient = finished(progress, content).filter_map(|quest| quest.ambient).last();
    TownScenery { props: props.map(card).collect(), ambient: ambient.map(|colour| colour.0) }
}

fn upgrade_cards(progress: &Progress, content: &Content) -> Vec<UpgradeCard> {
    let cards = content.campaign.upgrades.iter().map(|(id, upgrade)| UpgradeCard {
        id: id.clone(),
        name: upgrade.name.clone(),
        text: upgrade.text.clone(),
        effect: benefits::describe(upgrade),
        icon: upgrade.icon.clone(),
        art: upgrade.prop.art.clone(),
        price: upgrade.price,
        needs: benefits::missing_prerequisite(upgrade, progress, content).map(|earlier| earlier.name.clone()),
        is_built: progress.has(AwardKind::Upgrade, id),
    });
    let mut cards: Vec<UpgradeCard> = cards.collect();
    cards.sort_by_key(|card| card.price);
    cards
}
