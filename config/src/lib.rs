//! petrace's profiles: which engines race on which nets.
