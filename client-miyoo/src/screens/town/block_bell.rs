//! The heights of the blockchains that the server follows, and the bell that marks each new block in town.

use std::collections::BTreeMap;

use protocol::NoticeKind;

use crate::gfx::draw_list::{Rect, WIDTH};
use crate::screens::Context;
use crate::ui::colour::{GOLD, SILVER};
use crate::ui::{LINE_HEIGHT, Painter, TextStyle};

const RING_MS: u32 = 2400;
const TOP: i32 = 52;

struct Bell {
    /// The chain's count of new blocks, as last seen.
    new_blocks: u8,
    ringing_ms: u32,
}

/// Each chain's bell, by the chain's id.
#[derive(Default)]
pub(super) struct BlockBells(BTreeMap<String, Bell>);

impl BlockBells {
    pub fn update(&mut self, context: &mut Context, elapsed_ms: u32) {
        let chains = &context.session.social.services.chains;
        self.0.retain(|id, _| chains.iter().any(|chain| chain.id == *id));
        for chain in chains {
            let Some(bell) = self.0.get_mut(&chain.id) else {
                self.0.insert(chain.id.clone(), Bell { new_blocks: chain.new_blocks, ringing_ms: 0 });
                continue;
            };
            bell.ringing_ms = bell.ringing_ms.saturating_sub(elapsed_ms);
            if bell.new_blocks != chain.new_blocks {
                *bell = Bell { new_blocks: chain.new_blocks, ringing_ms: RING_MS };
                context.sound.play(NoticeKind::Block.sound());
            }
        }
    }

    /// Draws a row for each chain, at the right of the screen.
    pub fn draw(&self, ui: &mut Painter, context: &Context) {
        for (row, chain) in (0..).zip(&context.session.social.services.chains) {
            let is_ringing = self.0.get(&chain.id).is_some_and(|bell| bell.ringing_ms > 0);
            let (icon, colour) = if is_ringing { ("icon.bell.ringing", GOLD) } else { ("icon.bell", SILVER) };
            let y = TOP + row * (LINE_HEIGHT + 2);
            ui.dim(Rect::new(0, y, 0, 0));
            let background = ui.last_command();
            let text = format_args!("{} {}", chain.id, chain.height);
            let bounds = ui.icon_text(WIDTH - 14, y, icon, TextStyle::new(colour).right(), text);
            *ui.rect_mut(background) = Rect::new(bounds.x - 4, y - 4, bounds.width + 10, LINE_HEIGHT + 2);
        }
    }
}
