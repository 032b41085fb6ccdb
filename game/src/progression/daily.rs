//! The daily run: one dungeon and one lent hero for a whole server, drawn anew each day.

use protocol::{DailyCard, ItemId, Slot};

use super::bounty::day_number;
use super::campaign::awards::reward_card;
use super::character::{self, CharacterSetup, LevelProgress};
use super::item::Item;
use crate::content::Content;
use crate::core::rng::{Rng, RngStream, Seed};
use crate::modes::dungeon::{MatchOptions, Setup};

/// One day's run. It is a pure function of the day, the server's secret and the content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DailyRun {
    pub day: i64,
    options: MatchOptions,
    hero: CharacterSetup,
}

impl DailyRun {
    /// Draws the run of the day of `now`, in seconds. `secret` keeps players from knowing it beforehand.
    pub fn new(now: i64, secret: Seed, content: &Content) -> Self {
        let day = day_number(now);
        let seed = secret.salted(day).hashed();
        let mut rng = Rng::new(seed, RngStream::Town);
        let rules = &content.campaign.challenges.daily;
        let biome = rng.pick(&Vec::from_iter(content.daily_biomes())).map(|&id| id.to_owned());
        let mut vows: Vec<String> = content.vows().map(|(id, _)| id.clone()).collect();
        rng.shuffle(&mut vows);
        vows.truncate(rules.vows.into());

        let &(class_id, class) = rng.pick(&content.classes_in_order()).expect("content has at least one class");
        let experience = LevelProgress::experience_at(rules.level);
        let roll = |(id, slot)| Item::roll_for_class(ItemId(id), slot, rules.gear, class, content, &mut rng);
        let worn = (1..).zip(Slot::ALL).filter_map(roll).collect();
        let hero = CharacterSetup {
            class: class_id.clone(),
            experience,
            perks: character::random_perks(class, experience, &mut rng),
            ability: character::random_ability(class, experience, &mut rng),
            potions: rules.potions.min(content.loot.max_potions),
            worn,
            ..CharacterSetup::default()
        };
        Self { day, options: MatchOptions { biome, vows, daily_seed: Some(seed), ..MatchOptions::default() }, hero }
    }

    /// Returns the setup of one attempt by the character called `name`. None of its items reaches the store.
    pub fn setup(&self, name: &str, seed: Seed, content: &Content) -> Setup {
        let portal = &content.campaign.challenges.daily.portal;
        Setup {
            seed,
            ruleset: content.portal(portal).expect("the portal is in the content").rulesets[0].clone(),
            portal: portal.clone(),
            first_item: ItemId(Slot::ALL.len() as i64 + 1),
            roster: vec![CharacterSetup { name: name.into(), ..self.hero.clone() }],
            options: self.options.clone(),
        }
    }

    pub(super) fn card(&self, has_paid: bool, content: &Content) -> DailyCard {
        let rules = &content.campaign.challenges.daily;
        let of_portal = content.portal(&rules.portal).and_then(|portal| portal.biome.as_ref());
        let (biome, _) = &content.biomes[of_portal.or(self.options.biome.as_ref()).expect("content has a biome")];
        let class = content.class(&self.hero.class);
        DailyCard {
            place: biome.name.clone(),
            art: biome.art.clone(),
            class: class.name.clone(),
            hero_art: [
                character::art(class, 0, &self.hero.attire).into(),
                character::weapon_art(class, &self.hero.worn, content),
            ],
            level: rules.level,
            vows: self.options.vows.iter().map(|id| content.modifiers[id].name.clone()).collect(),
            reward: (!has_paid).then(|| reward_card(rules.reward)),
        }
    }
}
