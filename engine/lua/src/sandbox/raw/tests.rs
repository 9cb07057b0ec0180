//! Misuses that the types let through, each of which must be harmless or panic.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mlua::{Function, Result, UserData};

use super::{Cursor, RegistryRef, Stack, Value, native, new_object, object_number};
use crate::sandbox::{Dependencies, Limits, Program, Sandbox};

fn sandbox() -> Sandbox {
    Sandbox::new(&Program::compile([], Dependencies::new()).unwrap(), Limits::default()).unwrap()
}

fn on_stack(body: impl FnOnce(Stack<'_>) -> Result<()>) {
    sandbox().run_raw(body).unwrap();
}

#[test]
fn a_lent_string_outlives_its_table_entry_and_a_full_collection() {
    let sandbox = sandbox();
    let lua = sandbox.lua();
    let list = lua.create_sequence_from(["ab".repeat(1000)]).unwrap();
    let reference = RegistryRef::new(lua, &list).unwrap();
    let checked = sandbox.run_raw(|stack| {
        stack.take_ref(reference, |value| {
            let Value::Table(table) = value else { panic!("it is a table") };
            table.with_item(1, |item| {
                list.clear()?;
                lua.gc_collect()?;
                // This would take the string's memory, if that were free.
                stack.push_text(&"xy".repeat(1000));
                Ok(matches!(item, Value::String(text) if text == "ab".repeat(1000).as_bytes()))
            })
        })
    });
    assert!(checked.unwrap());
}

#[test]
fn reading_a_table_leaves_the_stack_as_it_was() {
    on_stack(|stack| {
        stack.push_table(2, 0, |table| {
            table.set_items([4.0, 5.0], |number| {
                stack.push_number(number);
                Ok(())
            })?;
            table.with_item(1, |_| stack.push_nil());
            table.walk(Cursor::default(), |_, _, _| {
                stack.push_nil();
                ControlFlow::<()>::Continue(())
            });
            let second = |key: Value| matches!(key, Value::Number(2.0)).then_some(0);
            assert!(table.with_selected(second, |[it]| matches!(it, Value::Number(5.0))));
            assert_eq!(stack.height(), 1);
            Ok(())
        })
    });
}

#[test]
#[should_panic(expected = "one value must be pushed")]
fn storing_an_item_cannot_pop_a_value_that_was_there_before() {
    on_stack(|stack| {
        stack.push_table(1, 0, |table| {
            stack.push_text("lent");
            stack.with_top(|_| table.set_items([()], |()| Ok(())))
        })
    });
}

#[test]
#[should_panic(expected = "a key and a value must be pushed")]
fn storing_a_field_cannot_pop_a_value_that_was_there_before() {
    on_stack(|stack| {
        stack.push_table(0, 1, |table| {
            stack.push_text("lent");
            table.set(|| {
                stack.push_boolean(true);
                Ok(())
            })
        })
    });
}

#[test]
fn slots_that_are_not_filled_cannot_be_used() {
    let misuses: [fn(Stack<'_>); 5] = [
        |stack| stack.with_top(|_| ()),
        |stack| _ = stack.ref_top(),
        |stack| stack.push_copy(0),
        |stack| stack.push_copy(1),
        |stack| stack.push_copy(u32::MAX),
    ];
    for (index, misuse) in misuses.into_iter().enumerate() {
        let run = || {
            on_stack(|stack| {
                misuse(stack);
                Ok(())
            })
        };
        assert!(catch_unwind(run).is_err(), "{index}");
    }
}

#[test]
#[should_panic(expected = "belongs to another VM")]
fn a_reference_cannot_be_read_in_another_vm() {
    let reference = RegistryRef::new(sandbox().lua(), 1).unwrap();
    on_stack(|stack| stack.with_ref(&reference, |_| Ok(())));
}

#[test]
#[should_panic(expected = "belongs to another VM")]
fn a_reference_cannot_be_released_in_another_vm() {
    let reference = RegistryRef::new(sandbox().lua(), 1).unwrap();
    sandbox().release([reference]);
}

#[test]
fn destroyed_userdata_is_no_object() {
    struct Small;
    impl UserData for Small {}

    let sandbox = sandbox();
    let lua = sandbox.lua();
    let metatable = RegistryRef::new(lua, lua.create_table().unwrap()).unwrap();
    assert_eq!(object_number(lua, &new_object(lua, 7, &metatable).unwrap()), Some(7));
    let destroyed = lua.create_userdata(Small).unwrap();
    destroyed.destroy().unwrap();
    assert_eq!(object_number(lua, &destroyed), None);
}

fn call_raw(sandbox: &Sandbox, function: Function, call: impl FnOnce(&dyn Fn())) {
    let function = RegistryRef::new(sandbox.lua(), function).unwrap();
    let called = sandbox.run_raw(|stack| {
        call(&|| stack.call(&function, None, |_| ()));
        Ok(())
    });
    called.unwrap();
}

#[test]
#[should_panic(expected = "too few results")]
fn a_function_cannot_return_more_than_its_stack_holds() {
    let sandbox = sandbox();
    let boastful = native(sandbox.lua(), c"f", 0, |_, _, []| Ok(2)).unwrap();
    call_raw(&sandbox, boastful, |call| call());
}

#[test]
#[should_panic(expected = "a panic was caught inside the VM")]
fn the_vm_is_not_returned_to_after_a_panic() {
    let sandbox = sandbox();
    let broken = native(sandbox.lua(), c"f", 0, |_, _, []| panic!("a bug")).unwrap();
    call_raw(&sandbox, broken, |call| _ = catch_unwind(AssertUnwindSafe(call)));
}

#[test]
fn the_function_that_runs_a_job_does_nothing_for_anyone_else() {
    let (sandbox, runs) = (sandbox(), Cell::new(0));
    let runner = sandbox.run_raw(|_| {
        runs.set(runs.get() + 1);
        Ok(sandbox.lua().inspect_stack(0, |frame| frame.function()))
    });
    runner.unwrap().expect("it was running").call::<()>(()).unwrap();
    assert_eq!(runs.get(), 1);
}

#[test]
fn a_coroutine_that_rust_makes_is_held_to_the_budget() {
    let sandbox = sandbox();
    let endless = sandbox.lua().load("while true do end").into_function().unwrap();
    let coroutine = sandbox.lua().create_thread(endless).unwrap();
    let error = sandbox.run(|| coroutine.resume::<()>(())).unwrap_err();
    assert!(error.message.contains("budget"), "{error}");
}
