//! What the audit checks in the Tower's tables.

use super::climbs::LastFight;
use crate::store::db::checks::{AuditChecks, TableCheck, column};
use crate::store::db::columns::Json;

pub const CHECKS: AuditChecks = AuditChecks {
    invariants: &["SELECT format('%s is in the Tower and in a run at once', name)
                   FROM climbers JOIN seats USING (character_id) JOIN characters ON characters.id = character_id
                   WHERE inside AND NOT seen"],
    tables: &[
        TableCheck::new("climbs", &[column::<String>("code")]),
        TableCheck::new(
            "climbers",
            &[column::<Json<Vec<u32>>>("wounds"), column::<Option<Json<LastFight>>>("last_fight")],
        ),
    ],
};

/// SQL for the `run_id` of each climb's battle, which is `NULL` between battles.
pub const OPEN_BATTLES_SQL: &str = "SELECT run_id FROM climbs";
