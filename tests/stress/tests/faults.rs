//! A short run of the fault simulation, and a test that its audit detects corruption.

use std::path::Path;
use std::time::Duration;

use blackthorn_stress::{EventCounts, faults};

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn faults_lose_or_duplicate_nothing() {
    let counts = faults::simulate(1, 4 * MINUTE).unwrap();
    assert!(counts.get("cuts") > 0 && counts.get("extractions") > 0, "{counts}");
}

#[test]
#[ignore = "long: `make test-long` runs it"]
fn faults_lose_or_duplicate_nothing_in_any_mode() {
    let mut total = EventCounts::default();
    for seed in 1..=4 {
        total.merge(&faults::simulate(seed, 8 * MINUTE).unwrap());
    }
    let modes = "Unstable PvE, Stable PvPvE, Tower, Candy Cannon, Race, Last Alive, Score Attack, Co-op, The Delve";
    let events = "cuts, stalls, repeats, locks, stops, crashes, extractions, deaths, refunds, placings, gifts";
    for event in modes.split(", ").chain(events.split(", ")) {
        assert!(total.get(event) > 0, "no {event} in {total}");
    }
}

#[test]
fn the_simulation_is_deterministic() {
    assert_eq!(faults::simulate(7, 2 * MINUTE).unwrap(), faults::simulate(7, 2 * MINUTE).unwrap());
}

/// Each corruption leaves the database self-consistent, so `check` passes and only the model can detect it.
#[test]
fn the_model_detects_corruption_that_check_misses_and_names_the_seed() {
    for (tampering_sql, expected_errors) in [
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
        ("UPDATE seats SET cost_currency = 'aether', cost_amount = 9 WHERE result IS NULL", "the refund|a result arrived with no pending run"),
        ("DELETE FROM requests", "a repeat was refused|should be from|came"),
    ] {
        let tamper = |data: &Path| Ok(rusqlite::Connection::open(data.join("blackthorn.db"))?.execute_batch(tampering_sql)?);
        let failure = faults::simulate_in(tempfile::tempdir().unwrap().path(), 1, 20 * MINUTE, tamper).expect_err(tampering_sql);
        let cause = failure.root_cause().to_string();
        assert!(failure.to_string() == "seed 1" && expected_errors.split('|').any(|it| cause.contains(it)), "{tampering_sql}: {cause}");
    }
}
