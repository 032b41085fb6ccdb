//! A short run of the fault simulation, and a test that its audit detects corruption.

use std::path::Path;
use std::time::Duration;

use blackthorn_ordeal::{Tally, faults};

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn nothing_is_lost_or_doubled_in_any_mode_through_any_fault() {
    let mut total = Tally::default();
    (1..=4).for_each(|seed| total.add(&faults::simulate(seed, 8 * MINUTE).unwrap()));
    let modes = "Unstable PvE, Stable PvPvE, Tower, Candy Cannon, Race, Last Alive, Score Attack, Co-op, The Delve";
    let events = "cuts, stalls, repeats, locks, stops, crashes, extractions, deaths, refunds, placings, gifts";
    for what in modes.split(", ").chain(events.split(", ")) {
        assert!(total.of(what) > 0, "no {what} in {total}");
    }
}

#[test]
fn a_seed_plays_the_same_each_time() {
    assert_eq!(faults::simulate(7, 4 * MINUTE).unwrap(), faults::simulate(7, 4 * MINUTE).unwrap());
}

/// Each corruption leaves the database self-consistent, so `check` passes and only the model can detect it.
#[test]
fn the_model_notices_what_check_cannot_and_names_the_seed() {
    for (harm, complaint) in [
        (
            "UPDATE items SET holder = 'destroyed', character_id = NULL, destroyed_for = 'a bug' WHERE holder = 'stash'",
            "is lost",
        ),
        ("UPDATE items SET character_id = character_id % 6 + 1 WHERE holder = 'stash'", "ItemId"),
        (
            "UPDATE characters SET bank = bank + 1;
             INSERT INTO ledger (character_id, currency, amount, reason, at) SELECT id, 'bank', 1, 'a bug', 0 FROM characters",
            "Bank is",
        ),
        ("UPDATE seats SET cost_currency = 'aether', cost_amount = 9 WHERE result IS NULL", "the refund|a result of no run"),
        ("DELETE FROM requests", "a repeat was refused|should be from|came"),
    ] {
        let tamper = |data: &Path| Ok(rusqlite::Connection::open(data.join("blackthorn.db"))?.execute_batch(harm)?);
        let failure = faults::simulate_in(tempfile::tempdir().unwrap().path(), 1, 20 * MINUTE, tamper).expect_err(harm);
        let cause = failure.root_cause().to_string();
        assert!(failure.to_string() == "seed 1" && complaint.split('|').any(|it| cause.contains(it)), "{harm}: {cause}");
    }
}
