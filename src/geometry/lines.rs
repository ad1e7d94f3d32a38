//! Lines for an engine to draw.

use bytemuck::{Pod, Zeroable};

use crate::schema::Vec3;

/// One line, in world space.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DebugLine {
    /// One end.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// As `0xRRGGBBAA`.
    pub color: u32,
}

/// The buffer that every part of the library draws into. It keeps at most [`DebugLines::MAX`] lines.
#[derive(Debug, Clone, Default)]
pub struct DebugLines(Vec<DebugLine>);

impl DebugLines {
    /// Lines beyond this many are left out.
    pub const MAX: usize = 1 << 20;

    /// Adds a line. `color` is `0xRRGGBBAA`.
    pub fn add(&mut self, from: Vec3, to: Vec3, color: u32) {
        if self.0.len() < Self::MAX {
            self.0.push(DebugLine { from, to, color });
        }
    }

    /// Forgets the lines, and keeps their memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The lines, in the order added.
    pub fn as_slice(&self) -> &[DebugLine] {
        &self.0
    }
}
