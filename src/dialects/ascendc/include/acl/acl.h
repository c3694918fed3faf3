// The host runtime, on opsmith's virtual device.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_rt.h"
