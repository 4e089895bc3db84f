//! The picture of the live ranges: a row for each register, and a column for each line of assembly.

use super::canvas::{Context, Drawn, ON_PALETTE, PALETTE, Viewport, line, set_type, shorten, stroke};
use crate::ir::File;
use crate::report::ranges::Segment;
use crate::report::{Mark, NodeId, Subject, outputs};
use crate::target::Reg;
use crate::views::ranges::Column;
use crate::views::{FileName, inputs};

inputs! {
    pub struct RangesView {
        pub viewport: Viewport,
        pub function: usize,
        pub file: FileName,
        pub lit: Vec<NodeId>,
        /// A line of assembly to mark.
        pub line: Option<u32>,
    }
}

outputs! {
    pub struct RangePick {
        /// Of the assembly.
        pub line: u32,
        pub value: Option<NodeId>,
    }
}

/// The margins: for register names, for the marks of loops and spills, and for line numbers.
const LEFT: f64 = 40.0;
const TOP: f64 = 30.0;
const BOTTOM: f64 = 22.0;
const RIGHT: f64 = 10.0;
const TALLEST_ROW: f64 = 20.0;
const FONT: u32 = 10;

pub struct RangesPicture<'a> {
    subject: Subject<'a>,
    view: &'a RangesView,
    columns: Vec<Column>,
    /// The registers that hold anything, ascending.
    rows: Vec<Reg>,
    /// Where the first column and the first row start, and the size of each.
    origin: (f64, f64),
    cell: (f64, f64),
}

impl<'a> RangesPicture<'a> {
    pub fn new(subject: Subject<'a>, view: &'a RangesView) -> Self {
        let Viewport { width, height, zoom, x, y, .. } = view.viewport;
        let columns = subject.columns();
        let used: crate::target::RegSet = subject.segments().iter().map(|segment| segment.reg).collect();
        let rows: Vec<Reg> = used.iter().filter(|&reg| File::of(reg) == view.file.into()).collect();

        let (plot_width, plot_height) = (width - LEFT - RIGHT, height - TOP - BOTTOM);
        let row_count = rows.len().max(1) as f64;
        let cell = (plot_width * zoom / columns.len() as f64, (plot_height * zoom / row_count).min(TALLEST_ROW));
        // The camera's offset says how far along the picture the window is, from 0 at its start to 1 at its end.
        let along = |offset: f64, extent: f64| if zoom > 1.0 { 0.5 - offset / (extent * (zoom - 1.0)) } else { 0.0 };
        let left = LEFT - along(x, width) * plot_width * (zoom - 1.0);
        let top = TOP - along(y, height) * (cell.1 * row_count - plot_height).max(0.0);
        Self { subject, view, columns, rows, origin: (left, top), cell }
    }

    /// The middle of a column.
    fn x(&self, column: usize) -> f64 {
        self.origin.0 + (column as f64 + 0.5) * self.cell.0
    }

    fn y(&self, row: usize) -> f64 {
        self.origin.1 + row as f64 * self.cell.1
    }

    pub fn pick(&self, x: f64, y: f64) -> Option<RangePick> {
        let position = (x - self.origin.0) / self.cell.0;
        let column = self.columns.get(position as usize).filter(|_| x >= LEFT)?;
        let reg = self.rows.get(((y - self.origin.1) / self.cell.1) as usize).filter(|_| y >= TOP);
        let under = (position - 0.5) as usize;
        let segment = reg.and_then(|&reg| self.subject.segment_at(reg, under)).filter(|found| found.lines.end > under);
        Some(RangePick { line: column.number, value: segment.and_then(|segment| segment.node) })
    }

    pub fn draw(&self, context: &Context) -> Drawn {
        let Viewport { width, height, .. } = self.view.viewport;
        self.view.viewport.begin(context)?;
        context.save();
        context.begin_path();
        context.rect(LEFT, TOP, width - LEFT, height - TOP - BOTTOM);
        context.clip();
        self.draw_loops(context, false);
        self.draw_segments(context)?;
        context.restore();
        self.draw_loops(context, true);
        self.draw_marks(context);
        self.draw_axes(context)
    }

    /// A shade over each loop's lines, or a bar above them; deeper loops add to both.
    fn draw_loops(&self, context: &Context, as_bars: bool) {
        context.set_fill_style_str(self.view.viewport.theme().accent);
        let mut start = 0;
        for run in self.columns.chunk_by(|a, b| a.loop_depth == b.loop_depth) {
            let depth = f64::from(run[0].loop_depth.min(4));
            let (left, right) = (self.x(start) - self.cell.0 / 2.0, self.x(start + run.len()) - self.cell.0 / 2.0);
            let (left, width) = (left.max(LEFT), (right - left.max(LEFT)).max(0.0));
            context.set_global_alpha(if as_bars { 0.55 } else { 0.07 * depth });
            match as_bars {
                true => context.fill_rect(left, 15.0 - 3.0 * depth, width, 3.0 * depth),
                false => context.fill_rect(left, TOP, width, self.view.viewport.height),
            }
            start += run.len();
        }
        context.set_global_alpha(1.0);
    }

    fn draw_segments(&self, context: &Context) -> Drawn {
        let theme = self.view.viewport.theme();
        let gap = if self.cell.1 >= 5.0 { self.cell.1 * 0.08 + 0.3 } else { 0.0 };
        let bar = |segment: &'a Segment| {
            let row = self.rows.binary_search(&segment.reg).ok()?;
            let (left, right) = (self.x(segment.lines.start).max(LEFT), self.x(segment.lines.end));
            let width = if right - left > 3.0 { right - left - 1.0 } else { right - left };
            let is_in_sight = right > LEFT && left < self.view.viewport.width;
            is_in_sight.then_some((segment.node, left, self.y(row) + gap, width, self.cell.1 - 2.0 * gap))
        };
        let bars: Vec<_> = self.subject.segments().iter().filter_map(bar).collect();
        let is_lit = |node: Option<NodeId>| node.is_some_and(|node| self.view.lit.contains(&node));
        let is_any_lit = bars.iter().any(|bar| is_lit(bar.0));

        // Colours tell neighbouring values apart, and follow a value from register to register.
        let colour =
            |node: Option<NodeId>| node.map_or(PALETTE.len(), |node| self.subject.nodes()[node].leader % PALETTE.len());
        for (index, fill) in PALETTE.iter().chain([&theme.line]).enumerate() {
            context.set_fill_style_str(fill);
            for &(node, left, top, width, height) in bars.iter().filter(|bar| colour(bar.0) == index) {
                context.set_global_alpha(if is_any_lit && !is_lit(node) { 0.7 } else { 1.0 });
                context.fill_rect(left, top, width, height);
            }
        }
        context.set_global_alpha(1.0);
        stroke(context, theme.text, 1.5, 1.0, &mut || {
            bars.iter()
                .filter(|bar| is_lit(bar.0))
                .for_each(|&(_, x, y, width, height)| context.rect(x, y, width, height));
        });
        set_type(context, FONT, ON_PALETTE, "left");
        for &(node, left, top, width, height) in bars.iter().filter(|bar| bar.4 >= 9.0 && bar.3 > 16.0) {
            if let Some(name) = node.and_then(|node| shorten(self.subject.label(node), FONT, width - 4.0)) {
                context.fill_text(&name, left + 3.0, top + height / 2.0 + 0.5)?;
            }
        }
        Ok(())
    }

    /// Above the rows, a triangle that points down for each spill and up for each reload.
    fn draw_marks(&self, context: &Context) {
        let Viewport { width, height, .. } = self.view.viewport;
        let theme = self.view.viewport.theme();
        context.set_fill_style_str(theme.warn);
        for (index, column) in
            self.columns.iter().enumerate().filter(|&(index, _)| (LEFT..width).contains(&self.x(index)))
        {
            let x = self.x(index);
            if self.view.line == Some(column.number) {
                stroke(context, theme.accent, 1.0, 0.9, &mut || line(context, (x, TOP - 2.0), (x, height - BOTTOM)));
            }
            let (base, tip) = match column.mark {
                Some(Mark::Spill) => (TOP - 11.0, TOP - 3.0),
                Some(Mark::Reload) => (TOP - 3.0, TOP - 11.0),
                _ => continue,
            };
            context.begin_path();
            line(context, (x - 3.5, base), (x + 3.5, base));
            context.line_to(x, tip);
            context.fill();
        }
    }

    fn draw_axes(&self, context: &Context) -> Drawn {
        let Viewport { width, height, .. } = self.view.viewport;
        set_type(context, FONT, self.view.viewport.theme().muted, "right");
        let has_loops = self.columns.iter().any(|column| column.loop_depth > 0);
        let has_spills = self.columns.iter().any(|column| matches!(column.mark, Some(Mark::Spill | Mark::Reload)));
        for (caption, y, _) in
            [("loop", 11.0, has_loops), ("spill", TOP - 7.0, has_spills)].iter().filter(|each| each.2)
        {
            context.fill_text(caption, LEFT - 5.0, *y)?;
        }
        let rows_apart = ((12.0 / self.cell.1) as usize + 1).next_power_of_two();
        for (row, reg) in self.rows.iter().enumerate().step_by(rows_apart) {
            let middle = self.y(row) + self.cell.1 / 2.0;
            if (TOP..height - BOTTOM).contains(&middle) {
                context.fill_text(&reg.to_string(), LEFT - 5.0, middle.max(TOP + 4.0))?;
            }
        }
        context.fill_text("line", LEFT - 5.0, height - BOTTOM / 2.0)?;
        context.set_text_align("center");
        let mut round_numbers = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u32.pow(power)));
        let lines_apart = round_numbers.find(|&lines| f64::from(lines) * self.cell.0 >= 48.0).unwrap_or(1);
        for (index, column) in self.columns.iter().enumerate().filter(|(_, column)| column.number % lines_apart == 0) {
            if (LEFT + 14.0..width - 14.0).contains(&self.x(index)) {
                context.fill_text(&column.number.to_string(), self.x(index), height - BOTTOM / 2.0)?;
            }
        }
        Ok(())
    }
}
