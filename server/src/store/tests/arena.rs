//! Tests of an arena match's payout and secret, and of replay pruning.

use game::arena::{CANDY, Plan};
use game::mode::Placing;
use protocol::Podium;

use super::*;

/// Starts a match whose secret is all sevens, with a 1,000-byte replay.
fn begin(tx: &Tx, hero: CharacterId) -> Result<RunId> {
    let (run, ..) =
        crate::store::arena::begin(tx, &Plan::new(CANDY, tx.content), &[hero], game::chance::Seed([7; 32]))?;
    replays::create(tx, run, &[0; 1000]).map(|()| run)
}

fn win(tx: &Tx, run: RunId) -> Result<()> {
    let podium = Podium { game: "G".into(), heading: "H".into(), is_won: true, rows: Vec::new() };
    crate::store::arena::place(tx, run, Seat(0), &Placing { podium, crux: 90, seconds: 1 })
}

#[tokio::test]
async fn a_place_is_paid_once_and_the_secret_is_kept_until_the_end() {
    let world = World::with(0, 0).await;
    let story = world.ask(|tx, hero| {
        let run = begin(tx, hero)?;
        let (early, twice) = (draws::reveal(tx, run)?, begin(tx, hero).is_ok());
        [win(tx, run), win(tx, run), runs::refund(tx, run)].into_iter().collect::<Result<()>>()?;
        let crux: i64 = tx.row("SELECT crux FROM characters", [], |row| row.get(0))?;
        Ok((early, twice, crux, draws::reveal(tx, run)?))
    });
    let (early, twice, crux, late) = story.await.unwrap();
    assert_eq!((early, twice, crux), (None, false, 90));
    assert!(
        matches!(late, Some(protocol::ServerMessage::Reveal { draw, is_aborted: false, .. }) if draw.secret == [7; 32])
    );
}

#[tokio::test]
async fn the_oldest_replays_are_pruned_but_never_that_of_an_open_run() {
    let world = World::with(0, 0).await;
    let kept = world.ask(|tx, hero| {
        for _ in 0..4 {
            win(tx, begin(tx, hero)?)?;
            results::dismiss(tx, hero)?;
        }
        begin(tx, hero)?;
        let kept = |most| {
            replays::prune(tx, most).map(|()| (1..=5).filter(|&run| replays::read(tx, RunId(run)).is_ok()).collect())
        };
        [4000, 2999, 0].into_iter().map(kept).collect::<Result<Vec<Vec<i64>>>>()
    });
    assert_eq!(kept.await.unwrap(), [vec![1, 2, 3, 4, 5], vec![3, 4, 5], vec![5]]);
}
