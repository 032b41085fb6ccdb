//! `LayoutPlan`: how a biome's rooms are joined into a level.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LayoutPlan {
    pub pattern: Pattern,
    /// The chance that two neighbouring rooms that are already connected get a direct corridor too, in percent. The
    /// first such pair always gets one.
    #[serde(rename = "loops")]
    pub loop_percent: u8,
    /// The rock between a room and the edge of its grid cell, in tiles. More makes the corridors longer.
    pub margin: u8,
    pub corridors: CorridorStyle,
}

impl Default for LayoutPlan {
    fn default() -> Self {
        Self { pattern: Pattern::Scatter, loop_percent: 35, margin: 3, corridors: CorridorStyle::Narrow }
    }
}

/// Which pairs of neighbouring rooms are joined first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// Any, at random.
    Scatter,
    /// Those along one long, winding walk, with short side branches.
    Maze,
    /// Those around the edge of the map.
    Ring,
    /// Those along the middle row, and then those that branch north and south from it.
    Spine,
    /// Those along each row.
    Rows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CorridorStyle {
    /// Two tiles wide.
    Narrow,
    /// Four tiles wide between the doors.
    Wide,
    /// From two to four tiles wide, with uneven edges.
    Ragged,
}
