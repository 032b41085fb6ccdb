//! Cosmetics: the unlock rule, what play earns, and the Tailor's list. Nothing here affects a fight.

use std::collections::BTreeMap;

use protocol::CosmeticCard;

use crate::content::{Content, CosmeticDef, Counter, Tier};
use crate::progression::bounty::DAY_SECONDS;
use crate::progression::campaign::awards::earned_trophies;
use crate::progression::campaign::{AwardKind, Progress};

/// What an account has that unlocks cosmetics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entitlements {
    pub credits: u64,
    pub tier: Tier,
    /// The time on the game clock at which each granted cosmetic expires, by id, or `None` if it never does.
    pub grants: BTreeMap<String, Option<i64>>,
}

/// The reason that a cosmetic is unlocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlock {
    Free,
    Credits,
    Tier,
    Grant { expires_at: Option<i64> },
}

impl Entitlements {
    /// Returns why a cosmetic is unlocked at the time `now`, or `None` if it is locked.
    pub fn unlock(&self, cosmetic: &CosmeticDef, now: i64) -> Option<Unlock> {
        if cosmetic.free {
            Some(Unlock::Free)
        } else if cosmetic.credits.is_some_and(|needed| self.credits >= needed.into()) {
            Some(Unlock::Credits)
        } else if cosmetic.tier.is_some_and(|needed| self.tier >= needed) {
            Some(Unlock::Tier)
        } else {
            let expires_at = *self.grants.get(&cosmetic.id)?;
            expires_at.is_none_or(|end| now < end).then_some(Unlock::Grant { expires_at })
        }
    }
}

/// Returns whether a hero of this class can wear a cosmetic.
pub fn fits(cosmetic: &CosmeticDef, class: &str) -> bool {
    cosmetic.kind.is_worn() && cosmetic.class.as_ref().is_none_or(|only| only == class)
}

/// Returns each deed of a character that earns its account credits once: a name that identifies it, and the credits.
pub fn one_time_credits(progress: &Progress, content: &Content) -> Vec<(String, u16)> {
    let earnings = &content.catalogue.earnings;
    let bosses =
        content.bosses.keys().filter(|id| progress.kills(id) > 0).map(|id| (format!("boss {id}"), earnings.boss));
    let floors = (1..=progress.counter(Counter::HighestFloor, content) / 10)
        .map(|tens| (format!("floor {}", 10 * tens), earnings.ten_floors));
    let trophies = earned_trophies(progress, content).into_iter().map(|trophy| {
        (format!("trophy {}", trophy.id), earnings.trophy.get(usize::from(trophy.medal)).copied().unwrap_or(0))
    });
    bosses.chain(floors).chain(trophies).filter(|&(_, credits)| credits > 0).collect()
}

/// Returns the cosmetics that a character's trophies and quests grant.
pub fn earned<'a>(progress: &Progress, content: &'a Content) -> Vec<&'a CosmeticDef> {
    let trophies = earned_trophies(progress, content);
    let is_earned = |cosmetic: &&CosmeticDef| {
        trophies.iter().any(|trophy| cosmetic.trophy.as_ref() == Some(&trophy.id))
            || cosmetic.quest.as_ref().is_some_and(|id| progress.has(AwardKind::Quest, id))
    };
    content.catalogue.cosmetics.iter().filter(is_earned).collect()
}

/// Returns the Tailor's list for a character of this class.
pub fn cards(entitlements: &Entitlements, class: &str, now: i64, content: &Content) -> Vec<CosmeticCard> {
    let card = |cosmetic: &CosmeticDef| {
        let unlock = entitlements.unlock(cosmetic, now);
        let other_class = cosmetic.class.as_ref().filter(|&only| only != class);
        CosmeticCard {
            id: cosmetic.id.clone(),
            kind: cosmetic.kind,
            name: cosmetic.name.clone(),
            text: cosmetic.text.clone(),
            art: cosmetic.art.clone(),
            other_class: other_class.map(|id| content.classes.get(id).map_or(id, |class| &class.name).clone()),
            is_unlocked: unlock.is_some(),
            credits: cosmetic.credits,
            unlock: unlock.map_or_else(|| describe_lock(cosmetic, content), |unlock| describe_unlock(unlock, now)),
        }
    };
    content.catalogue.cosmetics.iter().map(card).collect()
}

fn describe_unlock(unlock: Unlock, now: i64) -> String {
    match unlock {
        Unlock::Free => "Free to all.".into(),
        Unlock::Credits => "Yours, by your credits.".into(),
        Unlock::Tier => "Yours, by your tier.".into(),
        Unlock::Grant { expires_at: None } => "Yours to keep.".into(),
        Unlock::Grant { expires_at: Some(end) } => match (end - now + DAY_SECONDS - 1) / DAY_SECONDS {
            1 => "Lent to you. This is the last day.".into(),
            days => format!("Lent to you for {days} more days."),
        },
    }
}

/// Returns a sentence that lists each way to unlock a cosmetic.
fn describe_lock(cosmetic: &CosmeticDef, content: &Content) -> String {
    let campaign = &content.campaign;
    let trophy = campaign.rewards.trophies.iter().find(|trophy| cosmetic.trophy.as_ref() == Some(&trophy.id));
    let ways = [
        cosmetic.credits.map(|credits| format!("reach {credits} credits")),
        trophy.map(|trophy| format!("win the trophy {}", trophy.name)),
        cosmetic.quest.as_ref().and_then(|id| campaign.quest(id)).map(|quest| format!("finish {}", quest.name)),
        cosmetic.tier.map(|tier| format!("have the {tier} tier")),
    ];
    match &ways.into_iter().flatten().collect::<Vec<_>>()[..] {
        [] => "Only the server's owner can give this.".into(),
        ways => format!("To unlock: {}.", ways.join(", or ")),
    }
}

#[cfg(test)]
mod tests {
    use protocol::CosmeticKind;

    use super::*;
    use crate::content::Catalogue;

    #[test]
    fn a_cosmetic_is_unlocked_by_any_one_of_four_things_and_by_nothing_else() {
        const NOW: i64 = 1000;
        const NO_GRANT: Option<(&str, Option<i64>)> = None;
        let lent = |end| Some(Unlock::Grant { expires_at: end });
        let table = [
            // The entry's keys; the account's credits, tier and grant; the result.
            ("free = true", 0, Tier::None, NO_GRANT, Some(Unlock::Free)),
            ("", u64::MAX, Tier::Operator, NO_GRANT, None),
            ("", 0, Tier::None, Some(("it", None)), lent(None)),
            ("", 0, Tier::None, Some(("it", Some(NOW + 1))), lent(Some(NOW + 1))),
            ("", 0, Tier::None, Some(("it", Some(NOW))), None),
            ("", 0, Tier::None, Some(("it", Some(NOW - 1))), None),
            ("", 0, Tier::None, Some(("another", None)), None),
            ("credits = 50", 49, Tier::None, NO_GRANT, None),
            ("credits = 50", 50, Tier::None, NO_GRANT, Some(Unlock::Credits)),
            ("credits = 50", 0, Tier::Operator, NO_GRANT, None),
            ("credits = 50", 51, Tier::None, Some(("it", Some(NOW))), Some(Unlock::Credits)),
            ("credits = 50", 49, Tier::None, Some(("it", Some(NOW + 1))), lent(Some(NOW + 1))),
            ("tier = 'supporter'", u64::MAX, Tier::None, NO_GRANT, None),
            ("tier = 'supporter'", 0, Tier::Supporter, NO_GRANT, Some(Unlock::Tier)),
            ("tier = 'premium'", 0, Tier::Supporter, NO_GRANT, None),
            ("tier = 'premium'", 0, Tier::Premium, Some(("it", Some(NOW))), Some(Unlock::Tier)),
            ("tier = 'premium'", 0, Tier::Operator, NO_GRANT, Some(Unlock::Tier)),
            ("tier = 'operator'", 0, Tier::Premium, NO_GRANT, None),
            ("tier = 'operator'\ncredits = 50", 50, Tier::None, NO_GRANT, Some(Unlock::Credits)),
            ("tier = 'premium'\ncredits = 50", 49, Tier::Supporter, Some(("it", Some(NOW))), None),
        ];
        let content = Content::embedded().unwrap();
        for (keys, credits, tier, grant, expected) in table {
            let text = format!("[[cosmetic]]\nid = 'it'\nkind = 'title'\nname = 'It'\n{keys}");
            let catalogue = content.parse_catalogue("test", text.as_bytes()).unwrap();
            let account =
                Entitlements { credits, tier, grants: grant.map(|(id, end)| (id.into(), end)).into_iter().collect() };
            assert_eq!(account.unlock(&catalogue.cosmetics[0], NOW), expected, "{keys} for {account:?}");
        }
    }

    #[test]
    fn all_of_the_built_in_catalogue_is_free_or_can_be_earned_by_play() {
        let content = Content::embedded().unwrap();
        let catalogue = content.parse_catalogue("built in", Catalogue::embedded_text().as_bytes()).unwrap();
        // Bosses, the Tower and the trophies of the two lower medals alone earn enough for every threshold.
        let earnings = &catalogue.earnings;
        let trophies = content.campaign.rewards.trophies.iter().filter(|trophy| trophy.medal < 2);
        let credits = trophies.map(|trophy| earnings.trophy[usize::from(trophy.medal)]).sum::<u16>()
            + content.bosses.len() as u16 * earnings.boss
            + 10 * earnings.ten_floors;
        for cosmetic in &catalogue.cosmetics {
            let is_earned = cosmetic.credits.is_some_and(|needed| needed <= credits.into())
                || cosmetic.trophy.is_some()
                || cosmetic.quest.is_some();
            let must_be_free = cosmetic.kind == CosmeticKind::Style || cosmetic.art == "contrast";
            assert!(cosmetic.free || is_earned && !must_be_free, "{}", cosmetic.id);
        }
        assert!(catalogue.cosmetics.iter().filter(|cosmetic| cosmetic.kind.is_worn()).count() >= 40);
    }
}
