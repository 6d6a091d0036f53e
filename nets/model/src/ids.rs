//! Typed indices, so that a place is never mistaken for a transition.

index_vec::define_index_type! {
    /// A place of one net.
    pub struct PlaceId = u32;
    DEBUG_FORMAT = "p{}";
}

index_vec::define_index_type! {
    /// A transition of one net.
    pub struct TransitionId = u32;
    DEBUG_FORMAT = "t{}";
}

index_vec::define_index_type! {
    /// A question, in the order asked. It keeps its id in every task derived from the user's.
    pub struct QuestionId = u32;
    DEBUG_FORMAT = "q{}";
}

index_vec::define_index_type! {
    /// A unit of a nested-unit net.
    pub struct UnitId = u32;
    DEBUG_FORMAT = "u{}";
}

index_vec::define_index_type! {
    /// A colour class: a sort of a coloured net that is not a product.
    pub struct ClassId = u32;
    DEBUG_FORMAT = "c{}";
}

index_vec::define_index_type! {
    /// A partition of a colour class.
    pub struct PartitionId = u32;
    DEBUG_FORMAT = "partition{}";
}

index_vec::define_index_type! {
    /// A variable of one coloured transition: its position in that transition's bindings.
    pub struct VariableId = u32;
    DEBUG_FORMAT = "x{}";
}

index_vec::define_index_type! {
    /// A structure, vector, list or set sort of a net with data.
    pub struct CompositeId = u32;
    DEBUG_FORMAT = "composite{}";
}

index_vec::define_index_type! {
    /// A function of a net with data.
    pub struct FunctionId = u32;
    DEBUG_FORMAT = "function{}";
}

index_vec::define_index_type! {
    /// A variable of a function or of an iterator.
    pub struct LocalId = u32;
    DEBUG_FORMAT = "local{}";
}

index_vec::define_index_type! {
    /// A proposition that a net with data declares.
    pub struct PropositionId = u32;
    DEBUG_FORMAT = "proposition{}";
}

index_vec::define_index_type! {
    /// One of the nets of a reference net system, of which instances are made.
    pub struct TemplateId = u32;
    DEBUG_FORMAT = "template{}";
}
