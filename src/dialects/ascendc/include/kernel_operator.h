// Ascend C on opsmith's virtual device. One header for each family of the API.
#pragma once

#include "opsmith/data_copy.h"
#include "opsmith/numbers.h"
#include "opsmith/tensor.h"
