//! Tests of an arena match's payout and secret, and of replay pruning.

use game::modes::arena::ArenaResult;
use game::modes::arena::lobby::{CANDY_ID, LobbySettings};
use protocol::Podium;

use super::*;

/// Starts a match whose secret is all sevens, with a 1,000-byte replay.
fn begin(tx: &Tx, hero: CharacterId) -> Result<RunId> {
    let (run, ..) = crate::store::arena::begin(
        tx,
        &LobbySettings::new(CANDY_ID, tx.content),
        &[hero],
        game::core::rng::Seed([7; 32]),
    )?;
    replays::create(tx, run, &[0; 1000]).map(|()| run)
}

fn win(tx: &Tx, run: RunId) -> Result<()> {
    let podium = Podium { game: "G".into(), heading: "H".into(), is_won: true, rows: Vec::new() };
    crate::store::arena::commit_result(
        tx,
        run,
        Seat(0),
        &ArenaResult { podium, crux: 90, seconds: 1, was_slain: false },
    )
}

#[tokio::test]
async fn an_arena_result_pays_once_and_the_secret_is_revealed_only_at_the_end() {
    let world = TestWorld::with_balances(0, 0).await;
    let scenario = world.call(|tx, hero| {
        let run = begin(tx, hero)?;
        let early = seeds::reveal(tx, run)?;
        let twice = begin(tx, hero).is_ok();
        [win(tx, run), win(tx, run), runs::refund(tx, run)].into_iter().collect::<Result<()>>()?;
        let crux: i64 = tx.value("SELECT crux FROM characters", [])?;
        Ok((early, twice, crux, seeds::reveal(tx, run)?))
    });
    let (early, twice, crux, late) = scenario.await.unwrap();
    assert_eq!((early, twice, crux), (None, false, 90));
    assert!(
        matches!(late, Some(protocol::ServerMessage::Reveal { reveal, is_aborted: false, .. }) if reveal.secret == [7; 32])
    );
}

#[tokio::test]
async fn the_oldest_replays_are_pruned_but_never_that_of_an_open_run() {
    let world = TestWorld::with_balances(0, 0).await;
    let kept = world.call(|tx, hero| {
        for _ in 0..4 {
            win(tx, begin(tx, hero)?)?;
            results::dismiss(tx, hero)?;
        }
        begin(tx, hero)?;
        let kept = |max_bytes| {
            replays::prune(tx, max_bytes)
                .map(|()| (1..=5).filter(|&run| replays::read(tx, RunId(run)).is_ok()).collect())
        };
        [4000, 2999, 0].into_iter().map(kept).collect::<Result<Vec<Vec<i64>>>>()
    });
    assert_eq!(kept.await.unwrap(), [vec![1, 2, 3, 4, 5], vec![3, 4, 5], vec![5]]);
}
