//! Tests of the credits and grants that play earns.

use super::*;
use crate::store::cosmetics::{earnings, entitlements, wardrobe};

#[tokio::test]
async fn a_trophy_earns_its_credits_and_its_title_once_for_the_whole_account() {
    let world = TestWorld::with_balances(0, 0).await;
    assert_eq!(
        refusal(world.call(|tx, me| wardrobe::wear(tx, me, "title_returned")).await),
        StoreRefusal::CosmeticLocked
    );
    let (run, setup) = world.enter(1, "unstable").await.unwrap().unwrap();
    world.commit_result(run, world.extraction_result(&setup, 0)).await;
    world.call(earnings::settle).await.unwrap();
    let earned = world.call(entitlements::of_character).await.unwrap();
    assert!(earned.credits >= world.content.catalogue.earnings.trophy[0].into());
    assert_eq!(world.call(profile::load).await.unwrap().credits, earned.credits);

    let second = world.call(|tx, me| {
        let second = roster::create(tx, DEVICE, "Ash", "mage", 0)?;
        tx.execute("INSERT INTO awards SELECT ?, kind, id, 0, 0 FROM awards WHERE character_id = ?", [second.0, me.0])?;
        earnings::settle(tx, second)?;
        earnings::settle(tx, me)?;
        wardrobe::wear(tx, second, "title_returned")?;
        roster::delete(tx, me)?;
        entitlements::of_character(tx, second)
    });
    assert_eq!(second.await.unwrap(), earned);
}
