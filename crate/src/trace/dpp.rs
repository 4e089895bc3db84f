//! The events of `dpp`.

use super::Field;

words! {
    /// Why a shuffle was not folded.
    Refusal {
        WritesPhysreg "writes-physreg" "the move's result is a fixed register",
        ReadsPhysreg "reads-physreg" "the move's source or old value is a fixed register",
        ExecChanges "exec-changes" "other lanes may be active at a use",
        Dpp64Control "dpp64-control" "a 64-bit operation takes no control but row_newbcast",
        MovNotCombinable "mov-not-combinable" "some lanes keep old, and old is not a known constant",
        OldNonzeroBoundCtrl "old-nonzero-bound-ctrl" "some lanes see 0 and others a different constant",
        NotVop "not-vop" "the user has no 32-bit VALU encoding",
        NoSuitableOperand "no-suitable-operand" "the value is neither the first nor the second source",
        UsedTwice "used-twice" "the user reads the value more than once",
        CannotCommute "cannot-commute" "no opcode takes the sources the other way round",
        NoDppOpcode "no-dpp-opcode" "the operation has no DPP encoding",
        NoOldOperand "no-old-operand" "the user accumulates, so it has no separate old value",
        Src0Illegal "src0-illegal" "the value is not the whole of the source",
        Src1Illegal "src1-illegal" "the second source is not a VGPR, nor anything else that DPP takes there",
        Src2Illegal "src2-illegal" "the third source is a literal, or is a mask that must be vcc and is not",
        NoSrc1 "no-src1" "some lanes keep old, and there is no second source in a register to stand for it",
        OldNotIdentity "old-not-identity" "old is not the identity of this operation",
        Src1WrongClass "src1-wrong-class" "the second source cannot serve as old",
        ReversedOpcode "reversed-opcode" "the hardware would shuffle the other source",
        Modifiers "modifiers" "the user picks halves of its sources, or has a shuffle already",
        MaskResult "mask-result" "some lanes keep old, and would get no bit in the user's mask or carry",
    }
}

words! {
    /// Why a user cannot take the 32-bit encoding that DPP extends.
    Unshrinkable {
        NoE32 "no-e32" "it has no e32 equivalent",
        Modifiers "modifiers" "it has a modifier other than abs and neg",
        CarryUsed "carry-used" "its carry, or what vcc holds, is used",
    }
}

events! {
    Begin "dpp.begin" Step { mov: Field } "DPP combine: {mov}";
    Old "dpp.old" Step { mov: Field, old: &'static str, constant: Option<String>, bound_ctrl: bool }
        "old is {old}{constant? {constant}}, bound_ctrl is {bound_ctrl?set|clear}";
    Try "dpp.try" Step { mov: Field, user: Field } "try: {user}";
    NotShrinkable "dpp.not-shrinkable" Step { user: Field, reason: Unshrinkable, why: &'static str }
        "the user cannot shrink: {why}";
    Combining "dpp.combining" Step { mov: Field, user: Field } "combining: {user}";
    Commuted "dpp.commuted" Step { user: Field, text: String } "commuted: {text}";
    Combined "dpp.combined" Summary { user: Field, text: String } "combined: {text}";
    Failed "dpp.failed" Summary { mov: Field, user: Option<Field>, reason: Refusal, why: &'static str }
        "failed ({reason}): {why}";
    Done "dpp.done" Summary { mov: Field, committed: bool, users: usize }
        "{committed?folded into its users ({users})|the move stays}";
}
