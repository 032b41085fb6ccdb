//! The forge's prices, rolls and odds.

use protocol::{Currency, CurrencyAmount};

use super::campaign::benefits::Benefits;
use crate::content::{Augment, Benefit};
use crate::core::rng::Rng;

/// Returns an augment's price in Aether, and then in Crux.
pub fn cost(augment: &Augment, benefits: &Benefits) -> [CurrencyAmount; 2] {
    [(Currency::Aether, augment.aether), (Currency::Crux, augment.crux)].map(|(currency, amount)| CurrencyAmount {
        currency,
        amount: benefits.discounted(Benefit::ForgeDiscount, amount.into()),
    })
}

/// Rolls an augment's value: the best of the forge's rolls.
pub fn roll(augment: &Augment, benefits: &Benefits, rng: &mut Rng) -> i32 {
    (0..=benefits.get(Benefit::ForgeRolls)).map(|_| rng.roll(augment.roll)).max().unwrap_or(0).cast_signed()
}

/// Returns the chance of each value that [`roll`] can give, from the lowest, rounded to a whole percent.
pub fn odds(augment: &Augment, benefits: &Benefits) -> Vec<u8> {
    let rolls = 1 + u32::from(benefits.get(Benefit::ForgeRolls));
    let values = u128::from(augment.roll.1 - augment.roll.0) + 1;
    let all = values.pow(rolls);
    (1..=values).map(|nth| ((100 * (nth.pow(rolls) - (nth - 1).pow(rolls)) + all / 2) / all) as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Content;
    use crate::core::rng::RngStream;

    #[test]
    fn the_odds_are_those_of_the_rolls_with_and_without_upgrades() {
        let content = Content::embedded().unwrap();
        let augment = &content.augments["edge"];
        for (is_built, expected) in [(false, [33, 33, 33]), (true, [11, 33, 56])] {
            let benefits = Benefits::new(&content, |_| is_built);
            assert_eq!(odds(augment, &benefits), expected);
            let mut rng = Rng::new(1.into(), RngStream::Town);
            let rolls: Vec<i32> = (0..3000).map(|_| roll(augment, &benefits, &mut rng)).collect();
            for (value, percent) in (1..).zip(expected) {
                let seen = rolls.iter().filter(|&&roll| roll == value).count() / 30;
                assert!(seen.abs_diff(percent.into()) <= 3, "{value} came {seen} % of the time");
            }
        }
    }
}
