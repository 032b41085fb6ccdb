//! Team balancing for dungeon runs: assigns parties to teams and fills empty seats with bots.

use protocol::ItemId;

use crate::content::{Content, PortalTier, Ruleset};
use crate::core::rng::{Rng, RngStream, Seed};
use crate::modes::dungeon::{MAX_HEROES, MatchOptions, Setup};
use crate::progression::character::{CharacterSetup, missing_kit, random_ability, random_perks};
use crate::progression::item::Item;

/// The maximum number of heroes in a team, and therefore in a party (a group that queues together).
pub const MAX_TEAM_SIZE: usize = 4;
/// With at least this many players, uneven teams are preferred to making every player a team of one.
const MIN_PLAYERS_FOR_TEAMS: usize = 4;
/// A bot's name is one of these plus " (bot)", which is not a valid character name.
const BOT_NAMES: [&str; 12] =
    ["Burr", "Cob", "Dock", "Furze", "Madder", "Nettle", "Rue", "Sorrel", "Tansy", "Teasel", "Vetch", "Woad"];

/// The inputs from which a dungeon run's roster and `Setup` are built.
pub struct RosterBuilder<'a> {
    pub seed: Seed,
    pub portal: &'a PortalTier,
    pub ruleset: &'a str,
    /// The human parties, which are never split. Their heroes take the first seats, in this order.
    pub parties: Vec<Vec<CharacterSetup>>,
    pub fill_with_bots: bool,
    /// The first item id reserved for the run.
    pub first_item: ItemId,
}

impl RosterBuilder<'_> {
    /// Builds the run's setup. The ruleset must be in the content, and the parties must fit it.
    pub fn build(self, content: &Content) -> Setup {
        let ruleset = &content.rulesets[self.ruleset];
        let mut rng = Rng::new(self.seed, RngStream::Roster);
        let sizes: Vec<usize> = self.parties.iter().map(Vec::len).collect();
        let teams = if ruleset.rivals { balance_teams(&sizes, &mut rng) } else { vec![0; sizes.len()] };
        let bot_slots =
            if self.fill_with_bots { bot_slots(&count_team_sizes(&sizes, &teams), ruleset) } else { Vec::new() };
        let people = self.parties.into_iter().zip(teams);
        let mut roster: Vec<CharacterSetup> = people
            .flat_map(|(party, team)| party.into_iter().map(move |hero| CharacterSetup { team, ..hero }))
            .collect();

        let experience = roster.iter().map(|hero| u64::from(hero.experience)).sum::<u64>() / roster.len() as u64;
        let names = bot_names(&mut rng);
        let mut next_item = self.first_item;
        for (team, name) in bot_slots.into_iter().zip(names) {
            let classes: Vec<_> = content.classes.iter().collect();
            let (class, kind) = *rng.pick(&classes).expect("content has at least one class");
            let mut new_id = || {
                next_item.0 += 1;
                ItemId(next_item.0 - 1)
            };
            let mut worn: Vec<Item> = Vec::new();
            for _ in 0..rng.roll(self.portal.bot_items) {
                let item = Item::roll(new_id(), self.portal.bot_gear, content, &mut rng);
                worn.retain(|other| other.slot != item.slot);
                // An allied bot's gear is marked as starter gear, which never drops. Otherwise players could get the
                // bot killed and loot it.
                worn.push(Item { starter: !ruleset.rivals, ..item });
            }
            let kit = missing_kit(kind, &worn, content);
            worn.extend(kit.into_iter().map(|base| Item::starter(new_id(), base, content)));
            roster.push(CharacterSetup {
                name,
                bot: true,
                class: class.clone(),
                look: rng.below(kind.looks.len() as u32) as u8,
                team,
                experience: experience as u32,
                perks: random_perks(kind, experience as u32, &mut rng),
                ability: random_ability(kind, experience as u32, &mut rng),
                potions: self.portal.reference_hero.potions,
                worn,
                ..CharacterSetup::default()
            });
        }
        Setup {
            seed: self.seed,
            ruleset: self.ruleset.into(),
            portal: self.portal.id.clone(),
            first_item: next_item,
            roster,
            options: MatchOptions::default(),
        }
    }
}

pub(crate) fn bot_names(rng: &mut Rng) -> impl Iterator<Item = String> + use<> {
    let mut names = BOT_NAMES;
    rng.shuffle(&mut names);
    names.into_iter().map(|name| format!("{name} (bot)"))
}

/// Returns a team for each party. There are at least two teams if there are two parties, sizes are as even as possible,
/// and ties are broken at random. If no assignment fits, each party is its own team.
fn balance_teams(parties: &[usize], rng: &mut Rng) -> Vec<u8> {
    /// One candidate assignment of parties to teams. Eight solo players have thousands, so it uses arrays and does not
    /// allocate.
    #[derive(Clone, Copy, Default)]
    struct Assignment {
        teams: [u8; MAX_HEROES],
        team_sizes: [u8; MAX_HEROES],
        count: usize,
    }
    let mut candidates = vec![Assignment::default()];
    for (party, &size) in parties.iter().enumerate() {
        let join = |mut assignment: Assignment, team: usize| {
            assignment.teams[party] = team as u8;
            assignment.count = assignment.count.max(team + 1);
            assignment.team_sizes[team] += size as u8;
            (usize::from(assignment.team_sizes[team]) <= MAX_TEAM_SIZE).then_some(assignment)
        };
        // The party joins an existing team or starts a new one.
        candidates = candidates
            .iter()
            .flat_map(|&assignment| (0..=assignment.count).filter_map(move |team| join(assignment, team)))
            .collect();
    }
    let penalty = |assignment: &Assignment| {
        let team_sizes = &assignment.team_sizes[..assignment.count];
        let smallest = team_sizes.iter().min().unwrap_or(&0);
        let largest = team_sizes.iter().max().unwrap_or(&0);
        (team_sizes.len() < 2, *largest == 1 && team_sizes.len() >= MIN_PLAYERS_FOR_TEAMS, largest - smallest)
    };
    let best = candidates.iter().map(penalty).min();
    candidates.retain(|assignment| Some(penalty(assignment)) == best);
    match rng.pick(&candidates) {
        Some(assignment) => assignment.teams[..parties.len()].to_vec(),
        None => (0..parties.len() as u8).collect(),
    }
}

/// Returns the number of heroes in each team.
fn count_team_sizes(parties: &[usize], teams: &[u8]) -> Vec<usize> {
    let mut team_sizes = vec![0; teams.iter().max().map_or(0, |&last| usize::from(last) + 1)];
    for (size, &team) in parties.iter().zip(teams) {
        team_sizes[usize::from(team)] += size;
    }
    team_sizes
}

/// Returns the team of each bot to add. In a co-op ruleset (`rivals = false`), all join team 0. Otherwise they first
/// fill each human team to the size of the largest, then form more teams of that size.
fn bot_slots(team_sizes: &[usize], ruleset: &Ruleset) -> Vec<u8> {
    let people = team_sizes.iter().sum::<usize>();
    let wanted = usize::from(ruleset.bots_fill_to);
    if !ruleset.rivals {
        return vec![0; wanted.saturating_sub(people)];
    }
    let size = team_sizes.iter().copied().max().unwrap_or(1);
    let teams = team_sizes.len().max(2).max(wanted.div_ceil(size));
    let gaps = (0..teams).flat_map(|team| vec![team as u8; size - team_sizes.get(team).unwrap_or(&0)]);
    gaps.take(usize::from(ruleset.seats).saturating_sub(people)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sim::headless;

    /// Returns every ordered list of party sizes with up to eight players in total.
    fn mixes() -> Vec<Vec<usize>> {
        let mut mixes = vec![Vec::new()];
        for index in 0.. {
            let Some(mix) = mixes.get(index).cloned() else { break };
            let room = (8 - mix.iter().sum::<usize>()).min(MAX_TEAM_SIZE);
            mixes.extend((1..=room).map(|size| [&mix[..], &[size]].concat()));
        }
        mixes.split_off(1)
    }

    fn team_sizes(roster: &[CharacterSetup]) -> Vec<usize> {
        let teams: Vec<u8> = roster.iter().map(|hero| hero.team).collect();
        count_team_sizes(&vec![1; teams.len()], &teams)
    }

    fn spread(sizes: &[usize]) -> usize {
        sizes.iter().max().unwrap() - sizes.iter().min().unwrap()
    }

    /// Finds the smallest possible difference in team size by brute force, sharing no code with `balance_teams`.
    fn min_spread(mix: &[usize], teams: &mut [usize; 8]) -> Option<usize> {
        let Some((party, rest)) = mix.split_first() else {
            let sizes: Vec<usize> = teams.iter().copied().filter(|&size| size > 0).collect();
            let is_all_solo = sizes.len() >= 4 && sizes.iter().all(|&size| size == 1);
            return (sizes.len() >= 2 && !is_all_solo).then(|| spread(&sizes));
        };
        let used = teams.iter().filter(|&&size| size > 0).count();
        let attempt = |team: usize| {
            teams[team] += party;
            let best = if teams[team] <= 4 { min_spread(rest, teams) } else { None };
            teams[team] -= party;
            best
        };
        (0..=used).filter_map(attempt).min()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn every_mix_of_parties_is_kept_whole_in_even_teams(seed: u64) {
            let content = Content::embedded().unwrap();
            for mix in mixes() {
                let people: usize = mix.iter().sum();
                let plain = headless::run_setup(seed.into(), "stable", "pvpve", &mix, false, &content).roster;
                let mut seats = plain.iter();
                for &size in &mix {
                    prop_assert!(seats.by_ref().take(size).map(|hero| hero.team).collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
                }
                let sizes = team_sizes(&plain);
                prop_assert!(plain.len() == people && sizes.iter().all(|size| (1..=4).contains(size)), "{mix:?}");
                if mix.len() > 1 {
                    prop_assert!(sizes.len() >= 2);
                    prop_assert_eq!(Some(spread(&sizes)), min_spread(&mix, &mut [0; 8]), "{:?}", mix);
                }

                let setup = headless::run_setup(seed.into(), "stable", "pvpve", &mix, true, &content);
                let filled = team_sizes(&setup.roster);
                prop_assert_eq!(&setup.roster[..people], &plain[..]);
                prop_assert!(setup.roster[people..].iter().all(|hero| hero.bot && hero.worn.iter().any(|item| !item.starter)));
                prop_assert!((6..=8).contains(&setup.roster.len()) && filled.len() >= 2, "{mix:?} gave {filled:?}");
                prop_assert_eq!(filled.iter().max(), sizes.iter().max());
                prop_assert!(spread(&filled) == 0 || setup.roster.len() == 8, "{mix:?} gave {filled:?}");
                let mut ids: Vec<ItemId> = setup.roster.iter().flat_map(|hero| &hero.worn).map(|item| item.id).collect();
                ids.sort_unstable();
                prop_assert!(ids.windows(2).all(|pair| pair[0] < pair[1]) && ids.last() < Some(&setup.first_item));
            }
        }
    }

    #[test]
    fn allies_join_the_one_team_in_gear_that_drops_nothing() {
        let roster = headless::run_setup(1.into(), "stable", "pve", &[1], true, &Content::embedded().unwrap()).roster;
        assert_eq!(team_sizes(&roster), [3]);
        assert!(roster[1..].iter().all(|hero| hero.bot && hero.worn.iter().all(|item| item.starter)));
    }
}
