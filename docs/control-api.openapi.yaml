openapi: 3.1.0
info:
  title: The control API of relay-conformance
  version: "1"
  description: How the harness does what a person does in Relay's app. control-api.md has the rules.
servers:
  - url: http://localhost:8080/_conformance/v1
security: [{}, { controlToken: [] }]

components:
  securitySchemes:
    controlToken: { type: http, scheme: bearer, description: The value of RELAY_CONTROL_TOKEN }
  schemas:
    Text: &text { type: string }
    Ids: &ids { type: array, items: *text }
    Count: &count { type: integer, minimum: 0 }
  responses:
    Done: &done
      description: Done
      content: { application/json: { schema: { type: object } } }
    Refused: &refused
      description: 403, 404, 409 and 422 mean that the app refused the act. 401 is a wrong token, and 429 is waited out.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: object, required: [code, message], properties: { code: *text, message: *text } }

paths:
  /capabilities:
    get:
      summary: Say what this target can do
      responses:
        "200":
          description: Its capabilities
          content:
            application/json:
              schema:
                type: object
                required: [protocol, actions]
                properties:
                  protocol: { const: 1 }
                  implementation: { type: object, properties: { name: *text, version: *text } }
                  actions: { type: array, items: *text }
                  clock: { enum: [per_world, shared, none] }
                  events: { type: array, items: { enum: [poll, webhook] } }
                  revisions: { type: array, items: *text, default: ["2026-07-31"] }
        "401": { description: The token is missing or wrong }
        "404": { description: There is no control API }
  /user.create:
    post:
      summary: Make a verified, activated person
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, name]
              properties:
                world: *text
                name: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [user_id, token]
                properties:
                  user_id: *text
                  token: *text
        4XX: *refused
  /agent.create:
    post:
      summary: Make an agent that anyone may install
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, name]
              properties:
                world: *text
                name: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [agent_id, token]
                properties:
                  agent_id: *text
                  token: *text
        4XX: *refused
  /agent.rotate_token:
    post:
      summary: Replace an agent's token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, agent_id]
              properties:
                world: *text
                agent_id: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: *text
        4XX: *refused
  /agent.install:
    post:
      summary: Install an agent
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, agent_id]
              properties:
                world: *text
                user_id: *text
                agent_id: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [conversation_id]
                properties:
                  conversation_id: *text
        4XX: *refused
  /agent.uninstall:
    post:
      summary: Remove an installed agent
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, agent_id]
              properties:
                world: *text
                user_id: *text
                agent_id: *text
      responses:
        "200": *done
        4XX: *refused
  /agent.block:
    post:
      summary: Block an agent
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, agent_id]
              properties:
                world: *text
                user_id: *text
                agent_id: *text
      responses:
        "200": *done
        4XX: *refused
  /group.create:
    post:
      summary: Create a group; user_ids are the other people
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, title, user_ids, agent_ids]
              properties:
                world: *text
                user_id: *text
                title: *text
                user_ids: *ids
                agent_ids: *ids
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [conversation_id]
                properties:
                  conversation_id: *text
        4XX: *refused
  /group.add:
    post:
      summary: Add a person or an agent
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id, participant_id]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
                participant_id: *text
      responses:
        "200": *done
        4XX: *refused
  /group.remove:
    post:
      summary: Remove a person or an agent
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id, participant_id]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
                participant_id: *text
      responses:
        "200": *done
        4XX: *refused
  /group.leave:
    post:
      summary: Leave a group
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
      responses:
        "200": *done
        4XX: *refused
  /group.update:
    post:
      summary: Rename a group or change its avatar
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
                title: *text
                avatar_url: *text
      responses:
        "200": *done
        4XX: *refused
  /group.members:
    post:
      summary: List the active people and agents
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [participant_ids]
                properties:
                  participant_ids: *ids
        4XX: *refused
  /message.send:
    post:
      summary: Write a message
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id]
              oneOf: [{ required: [text] }, { required: [parts] }]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
                text: *text
                parts: { type: array, description: "From 2026-08-22 on, in Relay's input shape" }
                invoke: *ids
                reply_to: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [message_id]
                properties:
                  message_id: *text
        4XX: *refused
  /message.list:
    post:
      summary: List all that this person sees, newest first
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [messages]
                properties:
                  messages: { type: array, items: { type: object, description: A message in Relay's shape } }
        4XX: *refused
  /message.react:
    post:
      summary: Add or remove a reaction
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, message_id, operation, type]
              properties:
                world: *text
                user_id: *text
                message_id: *text
                operation: { enum: [add, remove] }
                type: *text
                emoji: *text
                part_index: *count
      responses:
        "200": *done
        4XX: *refused
  /message.mark:
    post:
      summary: Mark a message delivered or read
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, user_id, conversation_id, message_id, state]
              properties:
                world: *text
                user_id: *text
                conversation_id: *text
                message_id: *text
                state: { enum: [delivered, read] }
      responses:
        "200": *done
        4XX: *refused
  /settle:
    post:
      summary: Answer once every event of this world is in its agent's log
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world]
              properties:
                world: *text
      responses:
        "200": *done
        4XX: *refused
  /clock.advance:
    post:
      summary: Move the clock, and answer once all that came due has happened
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [world, seconds]
              properties:
                world: *text
                seconds: *count
      responses:
        "200": *done
        4XX: *refused
