package gpu

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Masked is the result of applying a variable such as ROCR_VISIBLE_DEVICES.
type Masked struct {
	// Visible are the GPUs that the list names, in its order.
	Visible []GPU
	// Stopped is set if the runtime stops at BadEntry and ignores the rest of the list.
	Stopped  bool
	BadEntry string
}

// MaskROCr applies ROCR_VISIBLE_DEVICES as ROCr's amd_filter_device.cpp does.
func MaskROCr(gpus []GPU, list string) Masked {
	return mask(gpus, list, true, func(entry string) int {
		entry = strings.ToUpper(strings.TrimSpace(entry))
		if !strings.HasPrefix(entry, "G") {
			index, err := strconv.ParseInt(entry, 0, 32)
			if err != nil || strings.Contains(entry, "_") || strings.HasPrefix(entry, "0B") || strings.HasPrefix(entry, "0O") {
				return -1 // Go reads more forms than strtol
			}
			return int(index)
		}
		matches := func(g GPU) bool { return len(entry) >= 5 && strings.HasPrefix(strings.ToUpper(g.UUID()), entry) }
		first := slices.IndexFunc(gpus, matches)
		if slices.ContainsFunc(gpus[first+1:], matches) {
			return -1
		}
		return first
	})
}

// MaskHIP applies HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES as clr's rocdevice.cpp does.
func MaskHIP(gpus []GPU, list string) Masked {
	return mask(gpus, list, false, func(entry string) int {
		if strings.Contains(entry, "GPU-") {
			return slices.IndexFunc(gpus, func(g GPU) bool { return strings.Contains(cmp.Or(g.UUID(), "GPU-XX"), entry) })
		}
		if index, err := strconv.Atoi(entry); err == nil && strconv.Itoa(index) == entry {
			return index
		}
		return -1
	})
}

func mask(gpus []GPU, list string, repeatStops bool, indexOf func(string) int) Masked {
	var m Masked
	if list == "" {
		return m
	}
	taken := make([]bool, len(gpus))
	for entry := range strings.SplitSeq(strings.TrimSuffix(list, ","), ",") {
		i := indexOf(entry)
		if i < 0 || i >= len(gpus) || taken[i] && repeatStops {
			m.Stopped, m.BadEntry = true, entry
			break
		}
		if !taken[i] {
			taken[i], m.Visible = true, append(m.Visible, gpus[i])
		}
	}
	return m
}
