//! Only tests: see `tests/engines`. They need the unpublished kit, which only a dev-dependency may be.
