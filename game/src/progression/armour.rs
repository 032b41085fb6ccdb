//! How DEF reduces damage, in every mode.

/// Returns `damage` reduced by the target's DEF. 40 DEF halves it, and the minimum is 1.
pub(crate) fn apply_armour(damage: i32, defence: i32) -> i32 {
    let armour = 40 + defence.max(0);
    ((damage * 40 + armour / 2) / armour).max(1)
}
