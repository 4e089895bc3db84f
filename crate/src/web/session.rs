//! The page's view of the compiler: the last good compile, and windows on it.

use wasm_bindgen::prelude::*;

use super::canvas::Context;
use super::graph::{GraphPicture, GraphView};
use super::ranges::{RangesPicture, RangesView};
use super::{Fallible, error, from_js, target, to_js};
use crate::ir::Program;
use crate::profile::Picture;
use crate::report::{Compiled, Explanation, Problem, Report, Subject, diff, outputs, sweep};
use crate::sim::Progress;
use crate::sim::recorder::Recording;
use crate::trace::Level;
use crate::views::graph::Layout;
use crate::views::scope::GraphFilter;
use crate::views::trace::{TraceFilter, TraceIndex};
use crate::views::{FileName, Rows, listing};
use crate::{Options, Pass};

outputs! {
    pub struct Outcome {
        /// Absent if the text did not compile.
        pub report: Option<Report>,
        pub diagnostics: Vec<Problem>,
    }
}

/// A good compile, with what has been worked out from it so far.
struct Current {
    source: String,
    options: Options,
    explanation: Explanation,
    snapshots: Vec<(Pass, Program)>,
    trace_index: Option<TraceIndex>,
    layout: Option<Layout>,
    /// Of the last run.
    recording: Option<Recording>,
}

impl Current {
    fn new(source: String, options: Options, explanation: Explanation) -> Self {
        Self { source, options, explanation, snapshots: Vec::new(), trace_index: None, layout: None, recording: None }
    }

    /// The program after a pass. Keeping them all costs more than a compile, so that waits until one is asked for.
    fn after(&mut self, pass: usize) -> Fallible<&Program> {
        if self.snapshots.is_empty() {
            let options = Options { trace: Level::Off, snapshots: Pass::ALL.into(), ..self.options.clone() };
            self.snapshots = crate::compile(&self.source, &options).map_or(Vec::new(), |again| again.snapshots);
        }
        self.snapshots.get(pass).map(|(_, program)| program).ok_or_else(|| error("there is no such pass"))
    }

    fn trace(&mut self, filter: TraceFilter) -> Fallible<(Compiled<'_>, &TraceIndex)> {
        if filter.level > self.options.trace && !self.explanation.is_build() {
            self.options.trace = filter.level;
            self.explanation = Explanation::new(&self.source, &self.options).map_err(|_| no_result())?;
            self.trace_index = None;
        }
        let subject = self.explanation.compiled(filter.function).ok_or_else(not_compiled)?;
        let index = self.trace_index.get_or_insert_with(|| TraceIndex::new(filter.clone()));
        index.set_filter(filter);
        subject.extend_index(index);
        Ok((subject, index))
    }

    fn graph<'a>(&'a mut self, view: &'a GraphView) -> Fallible<GraphPicture<'a>> {
        let subject = self.explanation.function(view.filter.function).ok_or_else(no_result)?;
        self.layout.take_if(|layout| layout.filter != view.filter);
        let layout = self.layout.get_or_insert_with(|| subject.lay_out(view.filter.clone()));
        Ok(GraphPicture::new(subject, layout, view))
    }
}

fn no_result() -> JsValue {
    error("Nothing has compiled here yet.")
}

fn not_compiled() -> JsValue {
    error("Only what Regatta has compiled itself can show this.")
}

/// Functions are named by their index in the report, and windows by their first row and their length.
#[wasm_bindgen]
#[derive(Default)]
pub struct Session {
    current: Option<Current>,
}

impl Session {
    fn current(&mut self) -> Fallible<&mut Current> {
        self.current.as_mut().ok_or_else(no_result)
    }

    fn explanation(&self) -> Fallible<&Explanation> {
        self.current.as_ref().map(|current| &current.explanation).ok_or_else(no_result)
    }

    fn subject(&self, function: usize) -> Fallible<Subject<'_>> {
        self.explanation()?.function(function).ok_or_else(no_result)
    }
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles IR, or reads a build. If that fails, the views go on showing the last good compile.
    #[wasm_bindgen(unchecked_return_type = "Outcome")]
    pub fn update(
        &mut self,
        source: String,
        #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue,
    ) -> Fallible {
        let options: Options = from_js(options)?;
        let options = Options { trace: options.trace.max(Level::Step), ..options };
        to_js(&match Explanation::of_text(&source, &options) {
            Ok(explanation) => {
                let notices = explanation.compilation().map_or(&[][..], |compilation| &compilation.notices);
                let diagnostics = Problem::list(&source, notices);
                let outcome = Outcome { report: Some(explanation.report()), diagnostics };
                self.current = Some(Current::new(source, options, explanation));
                outcome
            }
            Err(faults) => Outcome { report: None, diagnostics: Problem::list(&source, &faults) },
        })
    }

    #[wasm_bindgen(unchecked_return_type = "Selection | undefined")]
    pub fn select(&self, #[wasm_bindgen(unchecked_param_type = "Target")] target: JsValue) -> Fallible {
        to_js(&self.explanation()?.select(&target::read(&target)?))
    }

    /// `source` is what the input was compiled from, if that has the tour.
    #[wasm_bindgen(unchecked_return_type = "TourStep[]")]
    pub fn tour(&mut self, source: Option<String>) -> Fallible {
        let Current { explanation, source: input, .. } = self.current()?;
        to_js(&source.map_or_else(|| explanation.tour(input), |source| explanation.tour_of_source(&source)))
    }

    pub fn assembly(&self) -> Fallible<String> {
        Ok(self.explanation()?.text().into())
    }

    #[wasm_bindgen(js_name = assemblyRows, unchecked_return_type = "Rows<AssemblyRow>")]
    pub fn assembly_rows(&self, start: usize, count: usize) -> Fallible {
        to_js(&self.explanation()?.assembly_rows(start, count))
    }

    #[wasm_bindgen(js_name = nextMark)]
    pub fn next_mark(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Mark")] mark: JsValue,
        after: u32,
    ) -> Fallible<Option<u32>> {
        Ok(self.explanation()?.next_mark(from_js(mark)?, after))
    }

    /// One function's assembly.
    #[wasm_bindgen(js_name = codeLines, unchecked_return_type = "Rows<Line>")]
    pub fn code_lines(&self, index: usize) -> Fallible {
        to_js(&Rows::from(self.subject(index)?.code_lines()))
    }

    /// How the figures change from this session's code to another's.
    #[wasm_bindgen(unchecked_return_type = "Diff")]
    pub fn diff(&self, new: &Session) -> Fallible {
        to_js(&diff::diff(self.explanation()?, new.explanation()?))
    }

    #[wasm_bindgen(unchecked_return_type = "Rows<AlignedRow>")]
    pub fn align(&self, index: usize, new: &Session, new_index: usize) -> Fallible {
        to_js(&Rows::from(diff::align(&self.subject(index)?, &new.subject(new_index)?)))
    }

    #[wasm_bindgen(unchecked_return_type = "Rows<Pass>")]
    pub fn passes(&self) -> Fallible {
        to_js(&Rows::from(Pass::ALL.to_vec()))
    }

    /// One function's IR after the pass with this index.
    #[wasm_bindgen(js_name = passLines, unchecked_return_type = "Rows<Line>")]
    pub fn pass_lines(&mut self, index: usize, pass: usize) -> Fallible {
        let current = self.current()?;
        let source = current.source.clone();
        to_js(&Rows::from(listing::program_lines(current.after(pass)?, index, &source)))
    }

    #[wasm_bindgen(js_name = traceRows, unchecked_return_type = "TraceRows")]
    pub fn trace_rows(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "TraceFilter")] filter: JsValue,
        start: usize,
        count: usize,
    ) -> Fallible {
        let filter: TraceFilter = from_js(filter)?;
        let (subject, index) = self.current()?.trace(filter)?;
        to_js(&subject.trace_rows(index, start, count))
    }

    #[wasm_bindgen(js_name = traceRowOf)]
    pub fn trace_row_of(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "TraceFilter")] filter: JsValue,
        event: Option<usize>,
        values: &[usize],
    ) -> Fallible<Option<usize>> {
        let (subject, index) = self.current()?.trace(from_js(filter)?)?;
        Ok(subject.trace_row_of(index, event, values))
    }

    /// The events that the replay of a graph steps through.
    pub fn steps(&self, #[wasm_bindgen(unchecked_param_type = "GraphFilter")] filter: JsValue) -> Fallible<Vec<usize>> {
        let filter: GraphFilter = from_js(filter)?;
        let subject = self.subject(filter.function)?;
        Ok(subject.steps(&subject.excerpt(&filter).nodes))
    }

    #[wasm_bindgen(unchecked_return_type = "Excerpt")]
    pub fn excerpt(&self, #[wasm_bindgen(unchecked_param_type = "GraphFilter")] filter: JsValue) -> Fallible {
        let filter: GraphFilter = from_js(filter)?;
        to_js(&self.subject(filter.function)?.excerpt(&filter))
    }

    /// The values that `antidep` moved to other registers than the allocator's.
    pub fn renamed(&self, index: usize) -> Fallible<Vec<usize>> {
        Ok(self.subject(index)?.renamed().into_keys().collect())
    }

    /// The first row of the graph's table that has one of the values, or -1.
    #[wasm_bindgen(js_name = graphRowOf)]
    pub fn graph_row_of(
        &self,
        #[wasm_bindgen(unchecked_param_type = "GraphFilter")] filter: JsValue,
        #[wasm_bindgen(unchecked_param_type = "NodeId[]")] values: JsValue,
    ) -> Fallible<i32> {
        let (filter, values): (GraphFilter, Vec<usize>) = (from_js(filter)?, from_js(values)?);
        Ok(self.subject(filter.function)?.graph_row_of(&filter, &values).map_or(-1, |row| row as i32))
    }

    #[wasm_bindgen(js_name = drawGraph)]
    pub fn draw_graph(
        &mut self,
        context: &Context,
        #[wasm_bindgen(unchecked_param_type = "GraphView")] view: JsValue,
    ) -> Fallible<()> {
        self.current()?.graph(&from_js(view)?)?.draw(context)
    }

    #[wasm_bindgen(js_name = pickNode, unchecked_return_type = "NodeId | undefined")]
    pub fn pick_node(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "GraphView")] view: JsValue,
        x: f64,
        y: f64,
    ) -> Fallible {
        to_js(&self.current()?.graph(&from_js(view)?)?.pick(x, y))
    }

    #[wasm_bindgen(js_name = graphRows, unchecked_return_type = "Rows<TableRow>")]
    pub fn graph_rows(
        &self,
        #[wasm_bindgen(unchecked_param_type = "GraphFilter")] filter: JsValue,
        start: usize,
        count: usize,
        event: Option<usize>,
    ) -> Fallible {
        let filter: GraphFilter = from_js(filter)?;
        to_js(&self.subject(filter.function)?.graph_rows(&filter, event, start, count))
    }

    #[wasm_bindgen(js_name = drawRanges)]
    pub fn draw_ranges(
        &self,
        context: &Context,
        #[wasm_bindgen(unchecked_param_type = "RangesView")] view: JsValue,
    ) -> Fallible<()> {
        let view: RangesView = from_js(view)?;
        RangesPicture::new(self.subject(view.function)?, &view).draw(context)
    }

    #[wasm_bindgen(js_name = pickRange, unchecked_return_type = "RangePick | undefined")]
    pub fn pick_range(
        &self,
        #[wasm_bindgen(unchecked_param_type = "RangesView")] view: JsValue,
        x: f64,
        y: f64,
    ) -> Fallible {
        let view: RangesView = from_js(view)?;
        to_js(&RangesPicture::new(self.subject(view.function)?, &view).pick(x, y))
    }

    #[wasm_bindgen(js_name = rangeRows, unchecked_return_type = "Rows<TableRow>")]
    pub fn range_rows(
        &self,
        index: usize,
        #[wasm_bindgen(unchecked_param_type = "FileName")] file: JsValue,
        start: usize,
        count: usize,
    ) -> Fallible {
        to_js(&self.subject(index)?.range_rows(from_js::<FileName>(file)?.into(), start, count))
    }

    #[wasm_bindgen(unchecked_return_type = "Flow")]
    pub fn flow(&self, index: usize) -> Fallible {
        to_js(&self.subject(index)?.flow())
    }

    #[wasm_bindgen(js_name = sweepCaps)]
    pub fn sweep_caps(
        &mut self,
        index: usize,
        #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue,
    ) -> Fallible<Vec<u16>> {
        Ok(sweep::caps(&self.current()?.source, index, &from_js(options)?))
    }

    #[wasm_bindgen(js_name = sweepPoint, unchecked_return_type = "SweepPoint | undefined")]
    pub fn sweep_point(
        &mut self,
        index: usize,
        #[wasm_bindgen(unchecked_param_type = "Options")] options: JsValue,
    ) -> Fallible {
        to_js(&sweep::point(&self.current()?.source, index, &from_js(options)?))
    }

    /// Without a launch, one is made up.
    #[wasm_bindgen(js_name = launchForm, unchecked_return_type = "LaunchForm")]
    pub fn launch_form(&self, index: usize, launch: Option<String>) -> Fallible {
        let subject = self.subject(index)?;
        let form = match launch {
            Some(launch) => subject.launch_form(&launch),
            None => subject.suggest_launch(&self.current.as_ref().ok_or_else(no_result)?.source),
        };
        to_js(&form.map_err(error)?)
    }

    #[wasm_bindgen(js_name = runWatched, unchecked_return_type = "RunResult")]
    pub fn run_watched(
        &mut self,
        index: usize,
        launch: &str,
        #[wasm_bindgen(unchecked_param_type = "(progress: string) => void")] tell: js_sys::Function,
    ) -> Fallible {
        let current = self.current()?;
        let subject = current.explanation.function(index).ok_or_else(no_result)?;
        let mut progress = |progress: Progress| _ = tell.call1(&JsValue::NULL, &progress.to_string().into());
        let (result, recording) = subject.run(&current.source, launch, &mut progress).map_err(error)?;
        current.recording = Some(recording);
        to_js(&result)
    }

    #[wasm_bindgen(js_name = accessPicture, unchecked_return_type = "Picture | undefined")]
    pub fn access_picture(&mut self, assembly_line: u32) -> Fallible {
        let Current { explanation, recording, .. } = self.current()?;
        let picture =
            |recording| Picture::new(recording, explanation.module().target, explanation.text(), assembly_line);
        to_js(&recording.as_ref().and_then(picture))
    }
}
