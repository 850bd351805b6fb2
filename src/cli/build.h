/* How this command was built. */
#pragma once

extern const char build_compiler[], build_flags[], build_commit[];
