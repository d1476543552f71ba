package modules

import (
	"context"
	"errors"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"bobbin/shared/engine"
)

// script drives quickjs-wasi through its C interface, in which a value is a pointer.
type script struct {
	instance api.Module
	module   engine.Module
	// handler is what the script evaluated to, and write the function that it is given.
	handler, rejected, write, undefined uint64
	// scratch is room for arguments and lengths.
	scratch uint64
	// err is the first failure, after which no call is made.
	err error
}

type scriptKey struct{}

// scriptOf cannot fail, as no other module may import from "env".
func scriptOf(ctx context.Context) *script {
	s, _ := ctx.Value(scriptKey{}).(*script)
	return s
}

// addQuickJSImports offers one host function, write. The hooks for interrupts and imports are never turned on.
func addQuickJSImports(ctx context.Context, runtime wazero.Runtime) error {
	env := runtime.NewHostModuleBuilder("env")
	for name, function := range map[string]any{
		"host_call": func(ctx context.Context, _, _, _, count, arguments uint32) uint32 {
			s := scriptOf(ctx)
			if text, ok := s.instance.Memory().ReadUint32Le(arguments); ok && count > 0 {
				_, _ = s.module.Stdout.Write(s.text(ctx, uint64(text)))
			}
			return uint32(s.call(ctx, "qjs_get_undefined"))
		},
		"host_get_timezone_offset": func(high int32, low uint32) int32 {
			_, offset := time.Unix(int64(high)<<32|int64(low), 0).Zone()
			return int32(offset)
		},
		"host_interrupt": func() uint32 { return 0 },
		"host_promise_rejection": func(ctx context.Context, promise, reason, handled uint32) {
			scriptOf(ctx).tellRejection(ctx, uint64(promise), uint64(reason), handled != 0)
		},
		"host_module_normalize": func(_, _ uint32) uint32 { return 0 },
		"host_module_load":      func(_, _ uint32) uint32 { return 0 },
	} {
		env.NewFunctionBuilder().WithFunc(function).Export(name)
	}
	_, err := env.Instantiate(ctx)
	return err
}

func startScript(ctx context.Context, runtime wazero.Runtime, quickJS wazero.CompiledModule, module engine.Module) (engine.Instance, error) {
	instance, err := runtime.InstantiateModule(ctx, quickJS, sealed().WithStartFunctions("_initialize"))
	if err != nil {
		return nil, failure(ctx, err)
	}
	s := &script{instance: instance, module: module}
	s.call(ctx, "qjs_init")
	s.call(ctx, "qjs_set_memory_limit", uint64(module.HeapBytes))
	s.call(ctx, "qjs_set_max_stack_size", uint64(module.StackBytes))
	s.scratch, s.undefined = s.call(ctx, "wasm_malloc", 16), s.call(ctx, "qjs_get_undefined")
	s.write = s.call(ctx, "qjs_new_host_function", s.put(ctx, []byte("write")), uint64(len("write")), 1)
	if s.err != nil {
		s.Close()
		return nil, s.err
	}
	return s, nil
}

func (s *script) Run(ctx context.Context, input []byte) (int, error) {
	ctx = context.WithValue(ctx, scriptKey{}, s)
	if source := []byte(s.module.Script); s.handler == 0 {
		s.handler = s.checked(ctx, s.call(ctx, "qjs_eval", s.put(ctx, source), uint64(len(source)), s.put(ctx, []byte("host")), 0))
		s.rejected = s.checked(ctx, s.call(ctx, "qjs_get_prop_string", s.handler, s.put(ctx, []byte("rejected"))))
		s.call(ctx, "qjs_set_promise_rejection_handler", s.call(ctx, "qjs_is_function", s.rejected))
	}
	bytes := s.put(ctx, input)
	text := s.checked(ctx, s.call(ctx, "qjs_new_string", bytes, uint64(len(input))))
	s.call(ctx, "wasm_free", bytes)
	s.call(ctx, "qjs_free_value", s.checked(ctx, s.invoke(ctx, s.handler, text, s.write)))
	s.call(ctx, "qjs_free_value", text)
	for s.call(ctx, "qjs_is_job_pending") != 0 {
		if int32(s.call(ctx, "qjs_execute_pending_job")) < 0 {
			s.thrown(ctx)
		}
	}
	return 0, s.err
}

// tellRejection drops what the method throws, which can only be that the stack or the heap is full.
func (s *script) tellRejection(ctx context.Context, promise, reason uint64, handled bool) {
	flag := s.call(ctx, map[bool]string{true: "qjs_get_true", false: "qjs_get_false"}[handled])
	result := s.invoke(ctx, s.rejected, promise, reason, flag)
	if s.call(ctx, "qjs_is_exception", result) != 0 {
		s.call(ctx, "qjs_free_value", s.call(ctx, "qjs_get_exception"))
	}
	for _, value := range []uint64{result, flag, reason, promise} {
		s.call(ctx, "qjs_free_value", value)
	}
}

func (s *script) invoke(ctx context.Context, function uint64, arguments ...uint64) uint64 {
	for i, argument := range arguments {
		s.instance.Memory().WriteUint32Le(uint32(s.scratch)+uint32(4*i), uint32(argument))
	}
	return s.call(ctx, "qjs_call", function, s.undefined, uint64(len(arguments)), s.scratch)
}

func (s *script) Close() { _ = s.instance.Close(context.Background()) }

func (s *script) call(ctx context.Context, name string, arguments ...uint64) uint64 {
	if s.err != nil {
		return 0
	}
	results, err := s.instance.ExportedFunction(name).Call(ctx, arguments...)
	if err != nil {
		s.err = failure(ctx, err)
	}
	if len(results) == 0 {
		return 0
	}
	return uint64(api.DecodeU32(results[0]))
}

// put copies data into the module, as a C string.
func (s *script) put(ctx context.Context, data []byte) uint64 {
	at, memory := s.call(ctx, "wasm_malloc", uint64(len(data)+1)), s.instance.Memory()
	if s.err == nil && (at == 0 || !memory.Write(uint32(at), data) || !memory.WriteByte(uint32(at)+uint32(len(data)), 0)) {
		s.err = errors.New("out of memory")
	}
	return at
}

// text is a copy of a value as a string.
func (s *script) text(ctx context.Context, value uint64) []byte {
	at, memory := s.call(ctx, "qjs_get_string_len", value, s.scratch), s.instance.Memory()
	if at == 0 {
		if s.err == nil {
			s.err = errors.New("out of memory")
		}
		return nil
	}
	defer s.call(ctx, "qjs_free_cstring", at)
	size, _ := memory.ReadUint32Le(uint32(s.scratch))
	view, _ := memory.Read(uint32(at), size)
	return append([]byte(nil), view...)
}

func (s *script) checked(ctx context.Context, value uint64) uint64 {
	if s.call(ctx, "qjs_is_exception", value) != 0 {
		s.thrown(ctx)
	}
	return value
}

func (s *script) thrown(ctx context.Context) {
	if text := s.text(ctx, s.call(ctx, "qjs_get_exception")); s.err == nil {
		s.err = errors.New(string(text))
	}
}
