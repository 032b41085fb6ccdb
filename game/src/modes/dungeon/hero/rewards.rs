//! What a hero gains in a run: the rewards of kills, levels, boons and curses.

use protocol::{Move, NoticeKind, Rarity};

use super::Hero;
use super::boons::curse_card;
use crate::content::{Content, Stat};
use crate::mode::Effects;
use crate::modes::dungeon::combat::attack::KillReward;

impl Hero {
    /// Credits a kill: counts it, grants its reward, heals (Leech stat) and shortens cooldowns (Tempo stat). A hero
    /// whose run has ended gets nothing, because its result is already final.
    pub fn credit_kill(&mut self, reward: KillReward, content: &Content, effects: &mut Effects) {
        if !self.is_playing() {
            return;
        }
        self.record.kills += 1;
        self.grant_reward(reward, content, effects);
        self.heal(self.stats[Stat::Leech], effects);
        for which in [Move::Skill, Move::Ability] {
            self.refresh_move(which, self.stats[Stat::Tempo]);
        }
    }

    pub fn grant_reward(
        &mut self,
        KillReward { experience, cores, has_boon }: KillReward,
        content: &Content,
        effects: &mut Effects,
    ) {
        if cores > 0 {
            self.inventory.cores = self.inventory.cores.saturating_add(cores);
            self.notify("An Aether Core! Now get it out.", NoticeKind::Core, Some(Rarity::Epic), effects);
        }
        if has_boon {
            self.offer_boon();
        }
        let old_level = self.build.level();
        self.record.experience += experience;
        self.build.experience = self.build.experience.saturating_add(experience);
        let level = self.build.level();
        if level > old_level {
            self.recompute_stats(content);
            self.notify(format!("Level {level}!"), NoticeKind::LevelUp, Some(Rarity::Legendary), effects);
        }
    }

    /// Takes `percent` of a move's cooldown off its wait.
    pub fn refresh_move(&mut self, which: Move, percent: i32) {
        let cooldown = i32::from(self.loadout.move_config.moves[which as usize].cooldown);
        let wait = &mut self.body.cooldowns[which as usize];
        *wait = wait.saturating_sub((cooldown * percent.clamp(0, 100) / 100) as u16);
    }

    /// Lets the hero choose one more boon.
    pub fn offer_boon(&mut self) {
        self.build.boons.choices_waiting = self.build.boons.choices_waiting.saturating_add(1);
    }

    /// Takes a boon, if it is on offer.
    pub fn choose_boon(&mut self, number: u16, content: &Content, effects: &mut Effects) {
        if let Some(boon) = self.build.boons.choose(number, &content.boons) {
            self.recompute_stats(content);
            self.update_build_card(content);
            self.notify(&boon.name, NoticeKind::Boon, Some(Rarity::Epic), effects);
        }
    }

    /// Gives the curse of this number or, if the hero has that one, the next that it lacks.
    pub fn curse(&mut self, number: u16, content: &Content, effects: &mut Effects) {
        let count = content.boons.curses.len() as u16;
        if let Some(number) = (number..count).chain(0..number).find(|it| !self.build.boons.curses.contains(it))
            && let Some(curse) = curse_card(number, &content.boons)
        {
            self.build.boons.curses.push(number);
            self.recompute_stats(content);
            self.update_build_card(content);
            self.notify(format!("Cursed with {}: {}", curse.name, curse.text), NoticeKind::Curse, None, effects);
        }
    }

    pub fn lift_curses(&mut self, content: &Content) {
        self.build.boons.curses.clear();
        self.recompute_stats(content);
        self.update_build_card(content);
    }
}
