// A network of one layer on one backend, which reads and writes the harness's memory.
#pragma once
#include "bridges/_arm.h"

#include <armnn/Descriptors.hpp>
#include <armnn/INetwork.hpp>
#include <armnn/IRuntime.hpp>
#include <armnn/Version.hpp>

using namespace armnn;

inline std::string backend = "CpuRef";

inline Optional<DataType> data_type(Text dtype) {
    if (dtype == "float32") return DataType::Float32;
    if (dtype == "qasymm8") return DataType::QAsymmU8;
    if (dtype == "qasymm8_signed") return DataType::QAsymmS8;
    if (dtype == "qsymm8" || dtype == "qsymm8_per_channel") return DataType::QSymmS8;
    if (dtype == "qsymm16") return DataType::QSymmS16;
    if (dtype == "int32" || dtype == "qsymm32") return DataType::Signed32;
    if (dtype == "int64") return DataType::Signed64;
    if (dtype == "bool") return DataType::Boolean;
    // This build of Compute Library has no float16, and Arm NN would run such a layer in float32.
    if (dtype == "float16" && backend == "CpuRef") return DataType::Float16;
    return EmptyOptional();
}

inline std::vector<unsigned> sizes_of(const Ints &values) { return {values.begin(), values.end()}; }

// A scalar is a vector of one, as Arm NN's parsers have it.
inline TensorShape shape_of(const View &view) {
    only(view.rank <= int(MaxNumOfTensorDimensions), "more than 5 axes");
    return view.rank ? TensorShape(view.rank, sizes_of(view.sizes).data()) : TensorShape({1});
}

inline TensorInfo info_of(const View &view) {
    only(data_type(view.dtype).has_value(), "no such data type");
    TensorInfo info(shape_of(view), data_type(view.dtype).value(), 1.0f);
    if (view.channel_axis >= 0) {
        only(!strncmp(view.dtype, "qsymm", 5), "a zero point for each channel");
        info.SetQuantizationScales({view.scales, view.scales + view.sizes[view.channel_axis]});
        info.SetQuantizationDim(unsigned(view.channel_axis));
    } else if (view.scales) {
        info.SetQuantizationScale(*view.scales), info.SetQuantizationOffset(*view.zero_points);
    }
    return info;
}

// Never destroyed, since the backends may be unloaded first.
inline IRuntime &runtime() {
    IRuntime::CreationOptions options;
    options.m_DynamicBackendsPath = LIBRARIES "/armnn" + std::to_string(ARMNN_MAJOR_VERSION);
    static IRuntime *made = IRuntime::CreateRaw(options);
    return *made;
}

// A layer needs the values of an operand that only a run has.
struct NotYet {};

class Case : public Arguments {
    Ints fed;  // the positions of the operands that are the network's inputs

public:
    using Arguments::Arguments;
    INetworkPtr net = INetwork::Create();
    DataLayout layout = channels_last() ? DataLayout::NHWC : DataLayout::NCHW;

    ConstTensor constant(const View &view) const {
        if (!view.data) throw NotYet();
        TensorInfo info = info_of(view);
        info.SetConstant();
        return {info, view.data};
    }

    // The operand at `position`, seen as `view`, goes to the layer's slot of that number at each run.
    void feed(IConnectableLayer *layer, int position, const View &view) {
        IOutputSlot &source = net->AddInputLayer(position)->GetOutputSlot(0);
        source.SetTensorInfo(info_of(view)), source.Connect(layer->GetInputSlot(position));
        fed.push_back(position);
    }

    void fix(IConnectableLayer *layer, int slot, const View &view) {
        IOutputSlot &source = net->AddConstantLayer(constant(view))->GetOutputSlot(0);
        source.SetTensorInfo(constant(view).GetInfo()), source.Connect(layer->GetInputSlot(slot));
    }

    void drain(IConnectableLayer *layer, int position, const View &view) {
        layer->GetOutputSlot(position).SetTensorInfo(info_of(view));
        layer->GetOutputSlot(position).Connect(net->AddOutputLayer(position)->GetInputSlot(0));
    }

    // The usual wiring: each slot that is still open takes the operand at its position.
    void connect(IConnectableLayer *layer) {
        for (unsigned i = 0; i < layer->GetNumInputSlots(); i++)
            if (!layer->GetInputSlot(i).GetConnection()) feed(layer, i, input(i));
        for (unsigned i = 0; i < layer->GetNumOutputSlots(); i++)
            if (!layer->GetOutputSlot(i).GetNumConnections()) drain(layer, i, output(i));
    }

    friend class Loaded;
};

// The first line of "... (reason: REASON), falling back ...". CpuAcc's is "in FUNCTION FILE:LINE: REASON".
inline std::string reason_in(std::string message) {
    message.erase(0, message.find("(reason: ") + 9);
    message.erase(std::min(message.find('\n'), message.rfind("), falling back")));
    return message.rfind("in ", 0) ? message : message.substr(message.find(": ") + 2);
}

class Loaded {
    NetworkId id;
    Ints fed;

public:
    explicit Loaded(const Case &c) : fed(c.fed) {
        OptimizerOptionsOpaque options;
        options.SetImportEnabled(true), options.SetExportEnabled(true);
        options.AddModelOption(BackendOptions("CpuAcc", {{"NumberOfThreads", 1u}}));
        std::vector<std::string> messages;
        IOptimizedNetworkPtr optimized(nullptr, nullptr);
        try {
            optimized = Optimize(*c.net, {backend}, runtime().GetDeviceSpec(), options, messages);
        } catch (const InvalidArgumentException &) {
            if (messages.empty() || messages[0].find("is not supported on") == Text::npos) throw;
            throw Unsupported{backend + ": " + reason_in(messages[0])};
        }
        std::string error;
        const INetworkProperties zero_copy(false, MemorySource::Malloc, MemorySource::Malloc);
        if (runtime().LoadNetwork(id, std::move(optimized), error, zero_copy) != Status::Success)
            throw std::runtime_error(error);
    }

    Loaded(const Loaded &) = delete;
    ~Loaded() { runtime().UnloadNetwork(id); }

    void run(const kp_call &call) const {
        InputTensors inputs;
        OutputTensors outputs;
        for (int position : fed) {
            TensorInfo info = runtime().GetInputTensorInfo(id, position);
            info.SetConstant();
            inputs.emplace_back(position, ConstTensor(info, call.inputs[position].data));
        }
        for (int i = 0; i < call.output_count; i++)
            outputs.emplace_back(i, Tensor(runtime().GetOutputTensorInfo(id, i), call.outputs[i].data));
        if (runtime().EnqueueWorkload(id, inputs, outputs) != Status::Success)
            throw std::runtime_error("EnqueueWorkload failed");
    }
};
