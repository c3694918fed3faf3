// Ascend C on opsmith's virtual device. One header for each family of the API.
#pragma once

#include "opsmith/cross_core.h"
#include "opsmith/data_copy.h"
#include "opsmith/fixpipe.h"
#include "opsmith/fractal_copy.h"
#include "opsmith/load_data.h"
#include "opsmith/mmad.h"
#include "opsmith/events.h"
#include "opsmith/numbers.h"
#include "opsmith/pipe.h"
#include "opsmith/queues.h"
#include "opsmith/system.h"
#include "opsmith/tensor.h"
