//! petrace's classifier of nets and planner of races.
