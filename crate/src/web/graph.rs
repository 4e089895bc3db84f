//! The picture of the interference graph. A node is a disc with a slice for each register that it takes.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::canvas::{Context, Drawn, ON_PALETTE, PALETTE, Viewport, line, set_type, shorten, stroke};
use crate::report::{NodeId, Subject};
use crate::views::graph::Layout;
use crate::views::inputs;
use crate::views::replay::{Lot, NodeState};
use crate::views::scope::GraphFilter;

inputs! {
    pub struct GraphView {
        pub viewport: Viewport,
        pub filter: GraphFilter,
        pub lit: Vec<NodeId>,
        /// Show the allocation as it was after the event with this number.
        pub event: Option<usize>,
    }
}

const MOST_LIT_WITH_EDGES: usize = 8;
/// In pixels to a unit of the layout.
const LARGEST_FIT: f64 = 64.0;
const SMALLEST_LABELLED: f64 = 28.0;
/// Rings become ellipses, up to this ratio, to fill the canvas.
const MOST_STRETCH: f64 = 1.9;
/// Of a picture too small for every name.
const MOST_NAMED: usize = 16;
const CAPTION_HEIGHT: f64 = 20.0;

struct Disc {
    node: NodeId,
    at: (f64, f64),
    radius: f64,
    lot: Lot,
    /// It is, or a value that is folded into it.
    is_spilled: bool,
    is_lit: bool,
    /// It is not selected, nor a neighbour of what is, nor coalesced with it.
    is_faint: bool,
}

pub struct GraphPicture<'a> {
    subject: Subject<'a>,
    view: &'a GraphView,
    layout: &'a Layout,
    discs: Vec<Disc>,
    /// Indices into `discs`.
    lit: Vec<usize>,
    /// Pixels to a unit of the layout, along each axis.
    scale: (f64, f64),
}

impl<'a> GraphPicture<'a> {
    pub fn new(subject: Subject<'a>, layout: &'a Layout, view: &'a GraphView) -> Self {
        let Viewport { width, height, zoom, x, y, .. } = view.viewport;
        let (extent, height) = (2.0 * f64::from(layout.radius) + 1.3, height - CAPTION_HEIGHT);
        let fit = (width.min(height) / extent).clamp(0.01, LARGEST_FIT);
        let along = |length: f64| (length / extent).clamp(fit, fit * MOST_STRETCH) * zoom;
        let scale = (along(width), along(height));
        let lots = subject.lots(view.event);
        let members = |shown: NodeId| layout.folds.members(shown).iter();
        let is_lit = |shown: NodeId| members(shown).any(|member| view.lit.contains(member));
        let lit: Vec<usize> = (0..layout.nodes.len()).filter(|&at| is_lit(layout.nodes[at].node)).collect();

        let nodes = subject.nodes();
        let is_near = |node: NodeId| {
            let mut chosen = lit.iter().map(|&at| layout.nodes[at].node);
            let is_close =
                |other: NodeId| nodes[other].leader == nodes[node].leader || layout.folds.interfere(nodes, node, other);
            lit.is_empty() || chosen.any(is_close)
        };
        let discs = layout.nodes.iter().map(|placed| {
            let node = &nodes[placed.node];
            let radius = (0.27 + 0.04 * f64::from(node.size.ilog2())) * fit * zoom;
            Disc {
                node: placed.node,
                at: (width / 2.0 + x + f64::from(placed.x) * scale.0, height / 2.0 + y + f64::from(placed.y) * scale.1),
                radius: radius.clamp(1.0, 34.0),
                lot: lots[placed.node].clone(),
                is_spilled: members(placed.node).any(|&member| lots[member].state == NodeState::Spilled),
                is_lit: is_lit(placed.node),
                is_faint: view.event.is_none() && !is_near(placed.node),
            }
        });
        Self { discs: discs.collect(), subject, view, layout, lit, scale }
    }

    pub fn pick(&self, x: f64, y: f64) -> Option<NodeId> {
        let gap = |disc: &Disc| ((disc.at.0 - x).powi(2) + (disc.at.1 - y).powi(2)).sqrt() - disc.radius;
        self.discs.iter().filter(|disc| gap(disc) < 4.0).min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|disc| disc.node)
    }

    pub fn draw(&self, context: &Context) -> Drawn {
        let Viewport { width, height, .. } = self.view.viewport;
        self.view.viewport.begin(context)?;
        self.draw_groups(context);
        self.draw_edges(context);
        let margin = self.scale.0;
        let is_in_sight = |disc: &&Disc| {
            (-margin..width + margin).contains(&disc.at.0) && (-margin..height + margin).contains(&disc.at.1)
        };
        for is_faint in [true, false] {
            let discs: Vec<&Disc> =
                self.discs.iter().filter(is_in_sight).filter(|disc| disc.is_faint == is_faint).collect();
            self.draw_discs(context, &discs, if is_faint { 0.3 } else { 1.0 })?;
        }
        if !self.is_labelled() {
            self.draw_notable_names(context)?;
        }
        self.draw_caption(context)
    }

    fn is_labelled(&self) -> bool {
        self.scale.1.min(self.scale.0) >= SMALLEST_LABELLED
    }

    /// A coalesced group is a band behind its members.
    fn draw_groups(&self, context: &Context) {
        let leader = |disc: &Disc| self.subject.nodes()[disc.node].leader;
        let is_lit = |disc: &Disc| self.lit.iter().any(|&at| leader(&self.discs[at]) == leader(disc));
        let pairs = || self.discs.windows(2).filter(|pair| leader(&pair[0]) == leader(&pair[1]));
        let radius = pairs().flatten().map(|disc| disc.radius).fold(0.0, f64::max);
        let width = 2.0 * radius + (0.6 * radius).clamp(1.0, 8.0);
        context.set_line_cap("round");
        for (lit, alpha) in [(false, if self.lit.is_empty() { 0.28 } else { 0.12 }), (true, 0.45)] {
            stroke(context, self.view.viewport.theme().accent, width, alpha, &mut || {
                pairs().filter(|pair| is_lit(&pair[0]) == lit).for_each(|pair| line(context, pair[0].at, pair[1].at));
            });
        }
        context.set_line_cap("butt");
    }

    fn draw_edges(&self, context: &Context) {
        let (theme, discs, nodes) = (self.view.viewport.theme(), &self.discs, self.subject.nodes());
        let fainter_when_many = |edges: usize| (3.5 / (edges as f64).sqrt()).clamp(0.08, 0.45);
        // No wider than a device pixel, a stroke takes the browser's quick way.
        let hairlines = |colour: &str, alpha: f64, edges: &mut dyn Iterator<Item = (&Disc, &Disc)>| {
            stroke(context, colour, 0.99 / self.view.viewport.density.max(1.0), alpha, &mut || {
                let present =
                    (&mut *edges).filter(|(a, b)| a.lot.state != NodeState::Pushed && b.lot.state != NodeState::Pushed);
                present.for_each(|(a, b)| line(context, a.at, b.at));
            });
        };
        let alpha = fainter_when_many(self.layout.edges.len()) * if self.lit.is_empty() { 1.0 } else { 0.5 };
        hairlines(theme.muted, alpha, &mut self.layout.edges.iter().map(|&(a, b)| (&discs[a], &discs[b])));

        let mut own = Vec::new();
        for lit in self.lit.iter().take(MOST_LIT_WITH_EDGES).map(|&at| &discs[at]) {
            let neighbours = discs.iter().filter(|other| self.layout.folds.interfere(nodes, lit.node, other.node));
            own.extend(neighbours.map(|other| (lit, other)));
        }
        // They all meet at one point, so they fade sooner.
        hairlines(theme.accent, (60.0 / own.len() as f64).clamp(0.03, 1.0), &mut own.into_iter());
    }

    fn draw_discs(&self, context: &Context, discs: &[&Disc], alpha: f64) -> Drawn {
        let theme = self.view.viewport.theme();
        // An arc round a disc, from and to these fractions of a turn.
        let arc = |disc: &Disc, radius: f64, from: f64, to: f64| {
            context.arc(disc.at.0, disc.at.1, radius, from * TAU - FRAC_PI_2, to * TAU - FRAC_PI_2)
        };
        let ring = |disc: &Disc, colour: &str, width: f64, gap: f64| {
            context.begin_path();
            context.set_stroke_style_str(colour);
            context.set_line_width(width);
            arc(disc, disc.radius + gap, 0.0, 1.0).map(|()| context.stroke())
        };

        context.set_global_alpha(alpha);
        for (index, colour) in PALETTE.iter().enumerate() {
            context.set_fill_style_str(colour);
            for &disc in discs {
                let regs = &disc.lot.regs;
                let slices = if disc.radius < 4.0 { 1 } else { regs.len() };
                let has_colour =
                    |&slice: &usize| regs[slice].is_some_and(|reg| usize::from(reg.0) % PALETTE.len() == index);
                for slice in (0..slices).filter(has_colour) {
                    context.begin_path();
                    if slices > 1 {
                        context.move_to(disc.at.0, disc.at.1);
                    }
                    arc(disc, disc.radius, slice as f64 / slices as f64, (slice + 1) as f64 / slices as f64)?;
                    context.fill();
                }
            }
        }
        context.set_fill_style_str(theme.surface);
        for &disc in discs {
            let weight = (disc.radius / 5.0).clamp(0.7, 2.0);
            if disc.lot.regs.contains(&None) {
                ring(disc, if disc.lot.state == NodeState::Pushed { theme.line } else { theme.muted }, weight, 0.0)?;
                if disc.lot.regs.iter().all(Option::is_none) {
                    context.fill();
                }
            }
            if disc.is_spilled {
                context.set_line_dash(&js_sys::Array::of1(&(2.0 * weight).into()))?;
                ring(disc, theme.warn, weight, weight)?;
                context.set_line_dash(&js_sys::Array::new())?;
            }
            if disc.is_lit {
                ring(disc, theme.accent, 2.0, 2.0 * weight + 1.0)?;
            }
        }
        if self.is_labelled() {
            self.draw_labels(context, discs)?;
        }
        context.set_global_alpha(1.0);
        Ok(())
    }

    fn draw_labels(&self, context: &Context, discs: &[&Disc]) -> Drawn {
        let size = (self.scale.1.min(self.scale.0) * 0.25).clamp(8.0, 12.0) as u32;
        set_type(context, size, ON_PALETTE, "center");
        for disc in discs {
            if let Some(reg) = disc.lot.regs.iter().flatten().next() {
                context.fill_text_with_max_width(&reg.to_string(), disc.at.0, disc.at.1 + 0.5, 1.9 * disc.radius)?;
            }
        }
        for disc in discs {
            let name = self.layout.folds.name(&self.subject, disc.node);
            if let Some(name) = shorten(name, size.max(9), self.scale.0 * 0.98) {
                self.draw_name(context, disc, &name, size.max(9))?;
            }
        }
        Ok(())
    }

    /// Names the selected values, the spilled ones and the widest, as far as the names do not cover each other.
    fn draw_notable_names(&self, context: &Context) -> Drawn {
        const SIZE: u32 = 10;
        const ROOM: (f64, f64) = (84.0, 16.0);
        let Viewport { width, height, .. } = self.view.viewport;
        let is_in_sight = |disc: &&Disc| (0.0..width).contains(&disc.at.0) && (0.0..height).contains(&disc.at.1);
        let mut notable: Vec<&Disc> = self.discs.iter().filter(is_in_sight).collect();
        notable.retain(|disc| disc.is_lit || disc.is_spilled || disc.lot.regs.len() > 1);
        notable.sort_by_key(|disc| std::cmp::Reverse((disc.is_lit, disc.is_spilled, disc.lot.regs.len())));
        let mut named: Vec<&Disc> = Vec::new();
        for disc in notable {
            let covers =
                |other: &&Disc| (other.at.0 - disc.at.0).abs() < ROOM.0 && (other.at.1 - disc.at.1).abs() < ROOM.1;
            // Where many are spilled, half of the names are left for the widest of the others.
            let most = if disc.is_spilled { MOST_NAMED / 2 } else { MOST_NAMED };
            if named.len() < most && !named.iter().any(covers) {
                let name = shorten(self.layout.folds.name(&self.subject, disc.node), SIZE, ROOM.0);
                self.draw_name(context, disc, &name.unwrap_or_default(), SIZE)?;
                named.push(disc);
            }
        }
        Ok(())
    }

    fn draw_name(&self, context: &Context, disc: &Disc, name: &str, size: u32) -> Drawn {
        let theme = self.view.viewport.theme();
        set_type(context, size, theme.text, "center");
        context.set_stroke_style_str(theme.surface);
        context.set_line_width(3.0);
        context.set_line_join("round");
        let below = disc.at.1 + disc.radius + 0.6 * f64::from(size) + 2.0;
        context.stroke_text(name, disc.at.0, below)?;
        context.fill_text(name, disc.at.0, below)
    }

    fn draw_caption(&self, context: &Context) -> Drawn {
        let Viewport { width, height, .. } = self.view.viewport;
        let (theme, nodes) = (self.view.viewport.theme(), self.subject.nodes());
        let (drawn, all) = (self.layout.edges.len(), self.layout.edge_count);
        let sample = if drawn < all { format!(" ({drawn} drawn)") } else { String::new() };
        let mut caption = format!("{} nodes, {all} edges{sample}", self.discs.len());
        if self.discs.iter().any(|disc| disc.is_spilled) {
            caption.push_str(" · dashed: spilled");
        }
        if self.discs.windows(2).any(|pair| nodes[pair[0].node].leader == nodes[pair[1].node].leader) {
            let is_build = self.subject.built().is_some();
            caption.push_str(if is_build { " · band: a value and its reloads" } else { " · band: coalesced" });
        }
        context.set_fill_style_str(theme.surface);
        context.fill_rect(0.0, height - CAPTION_HEIGHT, width + 1.0, CAPTION_HEIGHT + 1.0);
        set_type(context, 10, theme.muted, "left");
        context.fill_text(&shorten(caption, 10, width - 16.0).unwrap_or_default(), 8.0, height - CAPTION_HEIGHT / 2.0)
    }
}
