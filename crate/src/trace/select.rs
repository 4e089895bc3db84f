//! The events of `select`. They speak of the input's instructions, by the names of their results and by their lines.

words! {
    /// Why a value is divergent, other than by an operand.
    Divergence {
        WorkitemId "workitem-id" "each lane has its own work-item id",
        Argument "argument" "it is an argument that does not arrive in an SGPR",
        PrivateLoad "private-load" "each lane has its own private memory",
        FlatLoad "flat-load" "a flat pointer may lead to private memory, of which each lane has its own",
        Atomic "atomic" "each lane finds another old value",
        Call "call" "a function may return something else to each lane",
        InlineAssembly "inline-assembly" "inline assembly may give something else to each lane",
        Intrinsic "intrinsic" "this intrinsic gives each lane its own result",
        Join "join" "lanes come to this phi by different edges",
        LoopExit "loop-exit" "it uses a value from a loop that lanes leave in different iterations",
        Irreducible "irreducible" "it uses a value from another block of an irreducible cycle whose lanes are out of step",
    }
}

words! {
    /// Why the scalar unit does not do a load.
    VectorLoadReason {
        DivergentAddress "divergent-address" "its address differs between lanes",
        Space "space" "scalar loads need a pointer that is known to be global or constant",
        Ordered "ordered" "it is atomic or volatile",
        MayBeWritten "may-be-written" "the memory may have been written before, which the scalar cache would miss",
        Size "size" "it does not read whole dwords",
        Alignment "alignment" "it is not aligned to 4 bytes",
    }
}

events! {
    Divergent "select.divergent" Summary
        { value: String, line: u32, reason: Divergence, why: &'static str, branch_line: Option<u32> }
        "{value} (line {line}) is divergent: {why}{branch_line?, because of the branch on line {branch_line}}";
    DivergentOperand "select.divergent-operand" Step { value: String, line: u32, operand: String }
        "{value} (line {line}) is divergent: it depends on {operand}";
    DivergentBranch "select.divergent-branch" Summary { line: u32, condition: String }
        "the branch on line {line} is divergent: lanes may disagree on {condition}";
    ScalarLoad "select.scalar-load" Step { value: String, line: u32 }
        "{value} (line {line}) is loaded by the scalar unit";
    VectorLoad "select.vector-load" Summary { value: String, line: u32, reason: VectorLoadReason, why: &'static str }
        "{value} (line {line}) is not a scalar load: {why}";
    Waterfall "select.waterfall" Summary { line: u32, operands: Vec<String> }
        "the call on line {line} runs in a loop, once for each distinct value of {operands}, which must be in SGPRs";
}
